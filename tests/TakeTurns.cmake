# Read by CTest. The tests of one suite often compile the same file. If they take turns, all but the
# first find it in the cache.
foreach(test IN LISTS gemmlab_tests_TESTS)
  string(REGEX MATCH "^[^.]*" suite "${test}")
  set_tests_properties("${test}" PROPERTIES RESOURCE_LOCK "${suite}")
  # The longest start first, or one core would be left alone with them at the end.
  if(suite MATCHES "Variants$|^Installing$|^AmdCode$")
    set_tests_properties("${test}" PROPERTIES COST 100)
  endif()
endforeach()
