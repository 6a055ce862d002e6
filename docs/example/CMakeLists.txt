cmake_minimum_required(VERSION 3.22)
project(ensc_example CXX)

if(ENSC_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(ensc GIT_REPOSITORY ${ENSC_GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(ensc)
else()
  find_package(ensc REQUIRED COMPONENTS files) # the component only for ensc::files
endif()

add_executable(example example.cpp)
target_link_libraries(example PRIVATE ensc::ensc)

add_executable(with_files with_files.cpp)
target_link_libraries(with_files PRIVATE ensc::files)
