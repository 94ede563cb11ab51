// A kernel's __shared__ variables are thread-local symbols named after it, so the module's symbol
// table knows their size.
#include <dlfcn.h>

#include <map>
#include <string_view>

#include "backends/cpu/runtime.hpp"
#include "backends/cpu/symbol_table.hpp"

namespace gemmlab::cpu {
namespace {

// The Itanium ABI names a function's static variable _ZZ<function>E<variable>.
std::string local_prefix(std::string_view function) {
  if (function.starts_with("_Z")) return "_ZZ" + std::string(function.substr(2)) + "E";
  return "_ZZ" + std::to_string(function.size()) + std::string(function) + "E";
}

bool has_guard(const SymbolTable& table, std::string_view variable) {
  const std::string guard = "_ZGV" + std::string(variable.substr(2));
  return std::ranges::any_of(
      table.symbols, [&](const Elf64_Sym& symbol) { return table.name_of(symbol) == guard; });
}

KernelSymbol look_up(const void* kernel) {
  Dl_info module{};
  if (dladdr(kernel, &module) == 0) return {};
  const SymbolTable table = SymbolTable::of(module.dli_fname);
  const auto address = static_cast<Elf64_Addr>(static_cast<const char*>(kernel) -
                                               static_cast<char*>(module.dli_fbase));
  const auto function = std::ranges::find_if(table.symbols, [&](const Elf64_Sym& symbol) {
    return ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_value == address;
  });
  if (function == table.symbols.end()) return {};
  const std::string prefix = local_prefix(table.name_of(*function));
  std::map<std::string_view, std::size_t> sizes;  // by name: two files may use the same ones
  for (const Elf64_Sym& symbol : table.symbols) {
    // `extern __shared__` has become a pointer, which takes no shared memory. Unlike a __shared__
    // variable it has an initialiser, and so a guard.
    if (ELF64_ST_TYPE(symbol.st_info) == STT_TLS && table.name_of(symbol).starts_with(prefix) &&
        (symbol.st_size != sizeof(void*) || !has_guard(table, table.name_of(symbol)))) {
      auto& size = sizes.try_emplace(table.name_of(symbol), symbol.st_size).first->second;
      size = std::min<std::size_t>(size, symbol.st_size);
    }
  }
  std::size_t total = 0;
  for (const auto& [name, size] : sizes) total += size;
  return {std::string(table.name_of(*function)), total};
}

}  // namespace

const KernelSymbol& symbol_of(const void* kernel) {
  static std::map<const void*, KernelSymbol> known;
  const auto [place, is_new] = known.try_emplace(kernel);
  if (is_new && kernel != nullptr) place->second = look_up(kernel);
  return place->second;
}

}  // namespace gemmlab::cpu
