file(GLOB unit_sources CONFIGURE_DEPENDS support/*.cpp unit/*.cpp)
add_executable(ensc_tests ${unit_sources})
ensc_configure(ensc_tests)
target_include_directories(ensc_tests PRIVATE .)
target_link_libraries(ensc_tests PRIVATE ensc_files HDF5::HDF5 GTest::gtest)

# The leak checker is off because Open MPI's own start-up leaks.
set(test_environment
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_pml=ob1 OMPI_MCA_mpi_yield_when_idle=1
    OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_oob_tcp_if_include=lo
    OMPI_MCA_btl_tcp_if_include=lo PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe ASAN_OPTIONS=detect_leaks=0)

# ensc_test(NAME FILTER [RANKS N] [ISA LEVEL]) runs the matching GoogleTest cases.
function(ensc_test name filter)
  cmake_parse_arguments(test "" "RANKS;ISA" "" ${ARGN})
  if(test_RANKS)
    set(launch ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${test_RANKS})
  else()
    set(test_RANKS 1)
  endif()
  if(test_ISA)
    list(APPEND test_environment DNNL_MAX_CPU_ISA=${test_ISA})
  endif()
  add_test(NAME ${name} COMMAND ${launch} $<TARGET_FILE:ensc_tests> --gtest_filter=${filter})
  set_tests_properties(${name} PROPERTIES TIMEOUT 600 ENVIRONMENT "${test_environment}" PROCESSORS "${test_RANKS}")
endfunction()

foreach(suite Kernels Screen Solver Regress Metrics Theory Readers  Schedule  Options)
  ensc_test(${suite} ${suite}.*)
endforeach()
set(by_instruction_set Kernels.*:Screen.*)
if(NOT ENSC_SANITIZE) # where they would take minutes
  string(APPEND by_instruction_set :Solver.*)
endif()
foreach(isa AVX512_CORE AVX2_VNNI AVX2 SSE41)
  ensc_test(Held_to_${isa} ${by_instruction_set} ISA ${isa})
endforeach()
foreach(ranks 1 2 3)
  ensc_test(Mpi_on_${ranks} Mpi* RANKS ${ranks})
endforeach()

if(ENSC_SANITIZE)
  return()
endif()

# The threads of a solve, under ThreadSanitizer. They use neither MPI nor OpenMP, which it cannot see into.
add_executable(ensc_race_tests unit/schedule_test.cpp ../src/solve/schedule/client.cpp ../src/solve/schedule/coordinator.cpp
                               ../src/solve/schedule/workers.cpp)
ensc_configure(ensc_race_tests)
target_compile_options(ensc_race_tests PRIVATE -fsanitize=thread -g1)
target_link_options(ensc_race_tests PRIVATE -fsanitize=thread)
target_link_libraries(ensc_race_tests PRIVATE GTest::gtest_main Threads::Threads)
set_target_properties(ensc_race_tests PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)
# GCC 12's ThreadSanitizer cannot start where the kernel randomises many bits of the address space.
add_test(NAME Races COMMAND setarch --addr-no-randomize $<TARGET_FILE:ensc_race_tests>)

# Each public header compiles alone.
file(GLOB public_headers RELATIVE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/include/ensc/*.hpp)
add_library(ensc_headers_alone OBJECT)
target_link_libraries(ensc_headers_alone PRIVATE ensc)
set_target_properties(ensc_headers_alone PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)
foreach(header ${public_headers})
  file(CONFIGURE OUTPUT alone/${header}.cpp CONTENT "#include <${header}>\n")
  target_sources(ensc_headers_alone PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/alone/${header}.cpp)
endforeach()

add_executable(ensc_paper_benchmark benchmarks/paper.cpp)
ensc_configure(ensc_paper_benchmark)
target_link_libraries(ensc_paper_benchmark PRIVATE ensc)

add_executable(ensc_rules_benchmark benchmarks/rules.cpp)
ensc_configure(ensc_rules_benchmark)
target_link_libraries(ensc_rules_benchmark PRIVATE ensc_files)

# The tests of the program as users run it.
ensc_find_python(python "h5py, matplotlib, pytest, scipy")
if(NOT python)
  message(STATUS "No Python with h5py, matplotlib, pytest and scipy: the tests in tests/program will fail")
  set(python python3)
endif()
file(GLOB program_tests CONFIGURE_DEPENDS program/test_*.py)
foreach(file ${program_tests})
  get_filename_component(name ${file} NAME_WE)
  add_test(NAME ${name} COMMAND ${python} -B -m pytest -q -rs -p no:cacheprovider ${file})
  set_tests_properties(
    ${name} PROPERTIES TIMEOUT 900 ENVIRONMENT "${test_environment};ENSC_BUILD=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_BINARY_DIR}/python"
                       SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped in")
endforeach()
