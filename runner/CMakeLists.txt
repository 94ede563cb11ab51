# The runner compiles most of the core's sources itself, as a few large units. The same templates are
# then instantiated a few times and not a dozen, which takes far less time. The tests link these
# objects too. gemmlab_core_tests links the folders' own libraries, and so holds each folder to its
# dependencies.
function(gemmlab_join_folders unit)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "FOLDERS;SOURCES")
  set(joined "")
  foreach(folder IN LISTS arg_FOLDERS)
    get_target_property(sources gemmlab_${folder} SOURCES)
    list(APPEND joined ${sources})
  endforeach()
  add_library(${unit} OBJECT)
  gemmlab_add_host_sources(${unit} SOURCES ${joined} ${arg_SOURCES})
  target_link_libraries(${unit} PRIVATE gemmlab_runner_headers)
  target_link_libraries(runner PRIVATE ${unit})
endfunction()

add_library(gemmlab_runner_headers INTERFACE)
target_include_directories(gemmlab_runner_headers INTERFACE . ../core ../core/include)
target_compile_definitions(gemmlab_runner_headers INTERFACE GEMMLAB_VERSION="${PROJECT_VERSION}")
target_link_libraries(gemmlab_runner_headers INTERFACE
  spdlog::spdlog nlohmann_json::nlohmann_json yaml-cpp::yaml-cpp Threads::Threads ${CMAKE_DL_LIBS})

add_executable(runner command_line.cpp)
set_target_properties(runner PROPERTIES OUTPUT_NAME gemmlab RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
target_compile_options(runner PRIVATE ${GEMMLAB_WARNINGS} $<$<CONFIG:Release>:-Og>)
target_link_libraries(runner PRIVATE CLI11::CLI11)

file(GLOB_RECURSE commands CONFIGURE_DEPENDS *.cpp)
list(FILTER commands EXCLUDE REGEX "/command_line.cpp$")
gemmlab_join_folders(gemmlab_runner_commands SOURCES ${commands})
gemmlab_join_folders(gemmlab_runner_results FOLDERS results run report inspect profile)
gemmlab_join_folders(gemmlab_runner_planning FOLDERS compile catalogue plan)
gemmlab_join_folders(gemmlab_runner_worker FOLDERS support model backends measure worker)

add_custom_target(gemmlab_commit VERBATIM BYPRODUCTS commit.cpp
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/commit.cpp
    -P ${PROJECT_SOURCE_DIR}/cmake/WriteCommit.cmake)
add_dependencies(runner gemmlab_commit)
target_sources(runner PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/commit.cpp)

# The worker's objects are also linked as a library, which the user's Python loads.
add_library(gemmlab_worker_library MODULE $<TARGET_OBJECTS:gemmlab_runner_worker>)
set_target_properties(gemmlab_worker_library PROPERTIES
  OUTPUT_NAME gemmlab_worker LIBRARY_OUTPUT_DIRECTORY ${GEMMLAB_MODULE_DIR})
gemmlab_export_only(gemmlab_worker_library gemmlab_serve_in_python)
add_dependencies(runner gemmlab_worker_library)
foreach(target runner gemmlab_worker_library)
  target_sources(${target} PRIVATE $<TARGET_OBJECTS:gemmlab_check> $<TARGET_OBJECTS:gemmlab_problems>)
  target_link_libraries(${target} PRIVATE gemmlab_runner_headers gemmlab_machine)
endforeach()

# The program writes its own man page and completions.
if(NOT CMAKE_CROSSCOMPILING)
  set(share ${PROJECT_BINARY_DIR}/share)
  file(MAKE_DIRECTORY ${share}/man/man1 ${share}/bash-completion/completions ${share}/zsh/site-functions)
  add_custom_command(TARGET runner POST_BUILD WORKING_DIRECTORY ${share}
    COMMAND runner man > man/man1/gemmlab.1
    COMMAND runner completion bash > bash-completion/completions/gemmlab
    COMMAND runner completion zsh > zsh/site-functions/_gemmlab VERBATIM)
  file(CREATE_LINK gemmlab.1 ${share}/man/man1/runner.1 SYMBOLIC)
  file(CREATE_LINK gemmlab ${share}/bash-completion/completions/runner SYMBOLIC)
  install(DIRECTORY ${share}/man ${share}/bash-completion ${share}/zsh DESTINATION share)
endif()

# The program's other names are links. Those of DBCSR's programs also select a command.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
foreach(name runner acc_bench_smm acc_bench_trans)
  file(CREATE_LINK gemmlab ${PROJECT_BINARY_DIR}/bin/${name} SYMBOLIC)
endforeach()
