# What the library links. The installed package runs this too.
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Threads REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)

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

ensc_import(dnnl oneapi/dnnl/dnnl.h dnnl)
ensc_import(hwy hwy/highway.h hwy)

