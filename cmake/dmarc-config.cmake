# find_package(dmarc) gives the target dmarc::dmarc.
include(${CMAKE_CURRENT_LIST_DIR}/dependencies.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/dmarc-targets.cmake)
