cmake_minimum_required(VERSION 3.25)
project(collect LANGUAGES CXX)

if(NOT TARGET dmarc::dmarc)
  find_package(dmarc REQUIRED)
endif()

add_executable(collect main.cpp)
target_link_libraries(collect PRIVATE dmarc::dmarc)
