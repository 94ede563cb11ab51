# Read by CTest. The tests of one suite often compile the same file. If they take turns, all but the
# first find it in the cache.
foreach(test IN LISTS gemmlab_tests_TESTS)
  string(REGEX MATCH "^[^.]*" suite "${test}")
  set_tests_properties("${test}" PROPERTIES RESOURCE_LOCK "${suite}")
endforeach()
