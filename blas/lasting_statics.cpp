// A program may multiply in an exit handler, or on another thread while it exits. So each library
// and module has this private stand-in for the function that schedules the destruction of statics,
// and none of them is ever destroyed. That includes the state of a module's own CUDA runtime.
extern "C" int __cxa_atexit(void (* /*destroy*/)(void*), void* /*object*/, void* /*library*/) {
  return 0;
}
