include(${CMAKE_CURRENT_LIST_DIR}/library_dependencies.cmake)

set(HDF5_PREFER_PARALLEL ON)
find_package(HDF5 1.10.7 REQUIRED COMPONENTS C)
if(NOT HDF5_IS_PARALLEL)
  message(FATAL_ERROR "ensc needs parallel HDF5 (on Debian: libhdf5-openmpi-dev). Install it, then use a new build folder.")
endif()
find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS program_options)
ensc_import(deflate libdeflate.h deflate)
ensc_import(lzf lzf.h lzf liblzf)

# Sets RESULT to a Python that can import the modules, or to nothing.
function(ensc_find_python result modules)
  foreach(candidate ${Python3_EXECUTABLE} python3 /usr/bin/python3)
    execute_process(COMMAND ${candidate} -c "import ${modules}, sys; print(sys.executable)" OUTPUT_VARIABLE found
                    OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
    if(found)
      break()
    endif()
  endforeach()
  set(${result} "${found}" PARENT_SCOPE)
endfunction()
