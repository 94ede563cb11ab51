// Loads vendor_client.cpp, and gives it each of its arguments.
#include <dlfcn.h>

#include <string>

int main(int argc, char** argv) {
  void* entry = dlsym(dlopen(GEMMLAB_VENDOR_CLIENT, RTLD_NOW | RTLD_LOCAL), "make_call");
  if (entry == nullptr) return 1;
  for (int at = 1; at < argc; ++at) reinterpret_cast<void (*)(const std::string&)>(entry)(argv[at]);
}
