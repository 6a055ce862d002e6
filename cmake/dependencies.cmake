include(${CMAKE_CURRENT_LIST_DIR}/library_dependencies.cmake)

if(NOT SKBUILD) # for the command line
  include(${CMAKE_CURRENT_LIST_DIR}/file_dependencies.cmake)
  find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS program_options)
  find_package(nlohmann_json 3.9 REQUIRED)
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
