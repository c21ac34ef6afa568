# shellcheck shell=bash
# The three tables are keyed by the command so far, which starts as ".".
declare -gA _dmarc_subcommands _dmarc_options _dmarc_values

_dmarc_collector() {
  local path=. word words current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    [[ ${_dmarc_options["$path $word"]+known} ]] && path="$path $word"
  done
  if [[ ${_dmarc_values["$path $previous"]+known}${_dmarc_values[". $previous"]+known} ]]; then
    words="${_dmarc_values["$path $previous"]-} ${_dmarc_values[". $previous"]-}"
  elif [[ $current == -* ]]; then
    words="--help ${_dmarc_options[.]}"
    [[ $path == . ]] || words+=" ${_dmarc_options["$path"]}"
  else
    words=${_dmarc_subcommands["$path"]-}
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}
complete -o default -F _dmarc_collector dmarc-collector
