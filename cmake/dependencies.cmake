include(${CMAKE_CURRENT_LIST_DIR}/library_dependencies.cmake)

if(NOT SKBUILD) # for the command line
  set(HDF5_PREFER_PARALLEL ON) # either kind serves, and a cluster's modules usually offer this one
  find_package(HDF5 1.10.7 REQUIRED COMPONENTS C)
  find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS program_options)
  find_package(nlohmann_json 3.9 REQUIRED)
  ensc_import(deflate libdeflate.h deflate)
  ensc_require_header_version(deflate LIBDEFLATE_VERSION 1.0 libdeflate.h)
  ensc_import(zstd zstd.h zstd)
  ensc_import(blosc blosc.h blosc)
  ensc_import(lzf lzf.h lzf liblzf) # unchanged since 3.6, in 2011
endif()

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
