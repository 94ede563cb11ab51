# The build reads the tags of variant files while it is configured, so the tool for that is built now.
set(GEMMLAB_SOURCE_FACTS ${PROJECT_BINARY_DIR}/source_facts)
foreach(file cmake/source_facts.cpp core/support/tags.hpp core/support/fingerprint.hpp)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${file})
  if(${PROJECT_SOURCE_DIR}/${file} IS_NEWER_THAN ${GEMMLAB_SOURCE_FACTS})
    try_compile(GEMMLAB_SOURCE_FACTS_BUILT ${PROJECT_BINARY_DIR}/source_facts_build
      ${PROJECT_SOURCE_DIR}/cmake/source_facts.cpp COPY_FILE ${GEMMLAB_SOURCE_FACTS} OUTPUT_VARIABLE log)
    if(NOT GEMMLAB_SOURCE_FACTS_BUILT)
      message(FATAL_ERROR "gemmlab needs a C++20 compiler, and a first small program failed:\n${log}")
    endif()
    file(TOUCH ${GEMMLAB_SOURCE_FACTS})
  endif()
endforeach()

# Sets `tag_NAME`, for each NAME after the file, to the value on its "// gemmlab:" line or to nothing.
function(gemmlab_read_tags file)
  execute_process(COMMAND ${GEMMLAB_SOURCE_FACTS} tags ${file} ${ARGN}
    OUTPUT_VARIABLE values COMMAND_ERROR_IS_FATAL ANY)
  foreach(name value IN ZIP_LISTS ARGN values)
    set(tag_${name} "${value}" PARENT_SCOPE)
  endforeach()
endfunction()
