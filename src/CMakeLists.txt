# Every folder belongs to the library, but for the files and the two front ends.
file(GLOB folders CONFIGURE_DEPENDS LIST_DIRECTORIES ON RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
list(REMOVE_ITEM folders CMakeLists.txt io cli python)
ensc_modules(modules ${folders})
target_link_libraries(ensc_parallel PRIVATE OpenMP::OpenMP_CXX)
target_link_libraries(ensc_kernels PRIVATE ensc_import::hwy ensc_import::dnnl OpenMP::OpenMP_CXX)

# Highway compiles each kernel file several times over, for AVX-512, AVX2 and the baseline.
set_target_properties(ensc_kernels PROPERTIES UNITY_BUILD OFF)
target_compile_definitions(
  ensc_kernels PRIVATE "HWY_DISABLED_TARGETS=((HWY_AVX3-1)|HWY_SSSE3|HWY_SSE4|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")

ensc_library(ensc ensc ${modules})
target_include_directories(ensc PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                       $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(
  ensc
  PUBLIC Eigen3::Eigen MPI::MPI_CXX
  PRIVATE ensc_import::hwy ensc_import::dnnl OpenMP::OpenMP_CXX Threads::Threads)

if(PROJECT_IS_TOP_LEVEL AND NOT ENSC_SANITIZE)
  add_subdirectory(python)
endif()
if(SKBUILD) # a wheel has no command line, so it leaves HDF5 to h5py
  return()
endif()

ensc_modules(modules io)
ensc_library(ensc_files files ${modules})
foreach(target ensc_files ${modules})
  target_link_libraries(${target} PRIVATE HDF5::HDF5 ensc_import::deflate ensc_import::lzf ensc_import::zstd ensc_import::blosc)
endforeach()
target_link_libraries(ensc_files PUBLIC ensc)

ensc_modules(modules cli)
target_link_libraries(ensc_cli PRIVATE Boost::program_options HDF5::HDF5 nlohmann_json::nlohmann_json)
add_executable(ensc_program)
set_target_properties(ensc_program PROPERTIES OUTPUT_NAME ensc)
target_link_libraries(ensc_program PRIVATE ensc_cli ensc_files)
