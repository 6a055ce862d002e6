# Gives a target the project's private headers, warnings and sanitizers.
function(ensc_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_compile_definitions(${target} PUBLIC EIGEN_MAX_ALIGN_BYTES=64) # see ensc/types.hpp
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES) # within a project that chose none
    target_compile_options(${target} PRIVATE -O3 -DNDEBUG)
  endif()
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(${target} PRIVATE Eigen3::Eigen fmt::fmt MPI::MPI_CXX)
  target_compile_definitions(${target} PRIVATE EIGEN_DONT_PARALLELIZE ENSC_VERSION="${PROJECT_VERSION}")
  target_compile_options(${target} PRIVATE -Wall -Wextra -fno-math-errno $<$<BOOL:${ENSC_WERROR}>:-Werror>)
  if(ENSC_SANITIZE)
    target_compile_options(${target} PRIVATE -fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
    target_link_options(${target} PUBLIC -fsanitize=address,undefined)
  endif()
endfunction()

# ensc_module(NAME [LIBRARIES...]) compiles the folder src/NAME as the object library ensc_NAME.
function(ensc_module name)
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/${name}/*.cpp)
  add_library(ensc_${name} OBJECT ${sources})
  ensc_configure(ensc_${name})
  target_link_libraries(ensc_${name} PRIVATE ${ARGN})
endfunction()
