# Run by assets.cmake: writes `files` as one C++ table, named by their paths below `root`.
set(entries "")
foreach(path IN LISTS files)
  file(RELATIVE_PATH name ${root} ${path})
  file(SIZE ${path} size)
  file(READ ${path} bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  string(APPEND entries "      {\"${name}\", {\"${bytes}\", ${size}}},\n")
endforeach()
file(WRITE ${output} "#include \"core/assets.hpp\"

std::span<const dmarc::Asset> dmarc::all_assets() {
  static constexpr Asset kAssets[] = {
${entries}  };
  return kAssets;
}
")
