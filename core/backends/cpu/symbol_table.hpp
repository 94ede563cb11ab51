// The symbols of a module, which name its kernels and their __shared__ variables.
#pragma once

#include <elf.h>

#include <string_view>
#include <vector>

namespace gemmlab::cpu {

struct SymbolTable {
  std::vector<Elf64_Shdr> sections;
  std::vector<Elf64_Sym> symbols;
  std::vector<char> names;

  // It is empty if the file has none.
  static SymbolTable of(const char* path);

  [[nodiscard]] std::string_view name_of(const Elf64_Sym& symbol) const {
    return &names.at(symbol.st_name);
  }
  [[nodiscard]] bool is_writable(const Elf64_Sym& symbol) const {
    return symbol.st_shndx < sections.size() &&
           (sections[symbol.st_shndx].sh_flags & SHF_WRITE) != 0;
  }
};

}  // namespace gemmlab::cpu
