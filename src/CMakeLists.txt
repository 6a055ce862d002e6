ensc_module(core)
ensc_module(kernels ensc_import::hwy ensc_import::dnnl OpenMP::OpenMP_CXX)
ensc_module(screen)
ensc_module(products)
ensc_module(solver)
ensc_module(indexing)
ensc_module(comm OpenMP::OpenMP_CXX)
ensc_module(budget)
ensc_module(data)
ensc_module(points)
ensc_module(results)
ensc_module(schedule)
ensc_module(graph)
ensc_module(spectral)
ensc_module(community)
ensc_module(subspaces)
ensc_module(metrics)
ensc_module(synthetic)
ensc_module(job)
ensc_module(choice)
ensc_module(pipeline)
ensc_module(library)

# Highway compiles each kernel file several times over, for AVX-512, AVX2 and the baseline.
set_target_properties(ensc_kernels PROPERTIES UNITY_BUILD OFF)
target_compile_definitions(
  ensc_kernels PRIVATE "HWY_DISABLED_TARGETS=((HWY_AVX3-1)|HWY_SSSE3|HWY_SSE4|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")

add_library(ensc STATIC)
add_library(ensc::ensc ALIAS ensc)
foreach(module core kernels screen products solver indexing comm budget data points results schedule graph spectral community subspaces metrics synthetic job choice
        pipeline library)
  target_sources(ensc PRIVATE $<TARGET_OBJECTS:ensc_${module}>)
endforeach()
ensc_configure(ensc)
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

ensc_module(io HDF5::HDF5 ensc_import::deflate ensc_import::lzf ensc_import::zstd ensc_import::blosc)
ensc_module(cli Boost::program_options HDF5::HDF5 nlohmann_json::nlohmann_json)
add_executable(ensc_program)
set_target_properties(ensc_program PROPERTIES OUTPUT_NAME ensc)
target_link_libraries(ensc_program PRIVATE ensc_cli ensc_io ensc)
