// A kernel's __shared__ variables are thread-local symbols named after it, so the module's symbol
// table knows their size.
#include <dlfcn.h>
#include <elf.h>

#include <fstream>
#include <map>
#include <string_view>
#include <vector>

#include "backends/cpu/runtime.hpp"

namespace gemmlab::cpu {
namespace {

template <class T>
std::vector<T> read_array(std::ifstream& file, std::size_t offset, std::size_t count) {
  std::vector<T> items(count);
  file.seekg(static_cast<std::streamoff>(offset));
  file.read(reinterpret_cast<char*>(items.data()), static_cast<std::streamsize>(count * sizeof(T)));
  return file ? items : std::vector<T>{};
}

struct SymbolTable {
  std::vector<Elf64_Sym> symbols;
  std::vector<char> names;

  [[nodiscard]] std::string_view name_of(const Elf64_Sym& symbol) const {
    return &names.at(symbol.st_name);
  }
};

SymbolTable read_symbols(const char* path) {
  std::ifstream file(path, std::ios::binary);
  const auto header = read_array<Elf64_Ehdr>(file, 0, 1);
  if (header.empty()) return {};
  const auto sections = read_array<Elf64_Shdr>(file, header[0].e_shoff, header[0].e_shnum);
  for (const Elf64_Shdr& section : sections) {
    if (section.sh_type != SHT_SYMTAB) continue;
    const Elf64_Shdr& strings = sections.at(section.sh_link);
    return {read_array<Elf64_Sym>(file, section.sh_offset, section.sh_size / sizeof(Elf64_Sym)),
            read_array<char>(file, strings.sh_offset, strings.sh_size)};
  }
  return {};
}

// The Itanium ABI names a function's static variable _ZZ<function>E<variable>.
std::string local_prefix(std::string_view function) {
  if (function.starts_with("_Z")) return "_ZZ" + std::string(function.substr(2)) + "E";
  return "_ZZ" + std::to_string(function.size()) + std::string(function) + "E";
}

KernelSymbol look_up(const void* kernel) {
  Dl_info module{};
  if (dladdr(kernel, &module) == 0) return {};
  const SymbolTable table = read_symbols(module.dli_fname);
  const auto address = static_cast<Elf64_Addr>(static_cast<const char*>(kernel) -
                                               static_cast<char*>(module.dli_fbase));
  const auto function = std::ranges::find_if(table.symbols, [&](const Elf64_Sym& symbol) {
    return ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_value == address;
  });
  if (function == table.symbols.end()) return {};
  const std::string prefix = local_prefix(table.name_of(*function));
  std::map<std::string_view, std::size_t> sizes;  // by name: two files may use the same ones
  for (const Elf64_Sym& symbol : table.symbols) {
    if (ELF64_ST_TYPE(symbol.st_info) == STT_TLS && table.name_of(symbol).starts_with(prefix)) {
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
