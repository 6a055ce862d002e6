# What the library links. The installed package runs this too.
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI 3.0 REQUIRED COMPONENTS CXX)
find_package(OpenMP 4.5 REQUIRED COMPONENTS CXX)
find_package(Threads REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)

# For packages whose own version files refuse a later major version, or are not read.
function(ensc_require_version name found least)
  if(found VERSION_LESS least)
    message(FATAL_ERROR "ensc needs ${name} ${least} or later, but found ${found}. docs/install.md names other sources.")
  endif()
endfunction()
ensc_require_version(Eigen "${Eigen3_VERSION}" 3.4)
ensc_require_version(fmt "${fmt_VERSION}" 9.0)

# Defines ensc_import::NAME from a header and a library, for packages whose own CMake files are absent or ask for
# more than we use (oneDNN's want OpenCL headers). Further arguments are folders that the header may be in.
function(ensc_import name header library)
  if(NOT TARGET ensc_import::${name})
    find_path(ENSC_${name}_INCLUDE ${header} PATH_SUFFIXES ${ARGN} REQUIRED)
    find_library(ENSC_${name}_LIBRARY ${library} REQUIRED)
    add_library(ensc_import::${name} UNKNOWN IMPORTED GLOBAL)
    set_target_properties(ensc_import::${name} PROPERTIES IMPORTED_LOCATION ${ENSC_${name}_LIBRARY}
                                                          INTERFACE_INCLUDE_DIRECTORIES ${ENSC_${name}_INCLUDE})
  endif()
endfunction()

# The same for an imported library, by the macros PREFIX_MAJOR and PREFIX_MINOR in one of its headers.
function(ensc_require_header_version name prefix least)
  set(text "")
  foreach(header ${ARGN})
    file(STRINGS ${ENSC_${name}_INCLUDE}/${header} lines REGEX "#define ${prefix}_M(AJ|IN)OR")
    string(APPEND text "${lines};")
  endforeach()
  set(found 0)
  if(text MATCHES "MAJOR[ \t]+([0-9]+);.*MINOR[ \t]+([0-9]+)")
    set(found ${CMAKE_MATCH_1}.${CMAKE_MATCH_2})
  endif()
  ensc_require_version(${name} ${found} ${least})
endfunction()

ensc_import(dnnl oneapi/dnnl/dnnl.h dnnl)
ensc_require_header_version(dnnl DNNL_VERSION 2.6 oneapi/dnnl/dnnl_version.h)
ensc_import(hwy hwy/highway.h hwy)
ensc_require_header_version(hwy HWY 1.0 hwy/highway.h hwy/base.h)
