# Settings for the runner, the core and the tests.

# Most of their build time is the JSON and formatting templates. So each folder is one translation
# unit, and only the `HOT` folders, which pass over whole matrices, are fully optimised.
function(gemmlab_add_host_sources target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;HOT")
  target_sources(${target} PRIVATE ${arg_SOURCES})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  target_compile_options(${target} PRIVATE ${GEMMLAB_WARNINGS} $<$<CONFIG:Release>:-O1>)
  foreach(source IN LISTS arg_SOURCES)
    file(RELATIVE_PATH folder ${CMAKE_CURRENT_SOURCE_DIR} ${source})
    string(REGEX MATCH "^[^/]+/" folder ${folder})
    string(REPLACE "/" "" folder "${folder}")
    if(folder IN_LIST arg_HOT)
      set_source_files_properties(${source} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
    else()
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${target}_${folder})
    endif()
  endforeach()
endfunction()
