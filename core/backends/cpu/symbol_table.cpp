#include "backends/cpu/symbol_table.hpp"

#include <fstream>

namespace gemmlab::cpu {
namespace {

template <class T>
std::vector<T> read_array(std::ifstream& file, std::size_t offset, std::size_t count) {
  std::vector<T> items(count);
  file.seekg(static_cast<std::streamoff>(offset));
  file.read(reinterpret_cast<char*>(items.data()), static_cast<std::streamsize>(count * sizeof(T)));
  return file ? items : std::vector<T>{};
}

}  // namespace

SymbolTable SymbolTable::of(const char* path) {
  std::ifstream file(path, std::ios::binary);
  const auto header = read_array<Elf64_Ehdr>(file, 0, 1);
  if (header.empty()) return {};
  const auto sections = read_array<Elf64_Shdr>(file, header[0].e_shoff, header[0].e_shnum);
  for (const Elf64_Shdr& section : sections) {
    if (section.sh_type != SHT_SYMTAB) continue;
    const Elf64_Shdr& strings = sections.at(section.sh_link);
    return {sections,
            read_array<Elf64_Sym>(file, section.sh_offset, section.sh_size / sizeof(Elf64_Sym)),
            read_array<char>(file, strings.sh_offset, strings.sh_size)};
  }
  return {};
}

}  // namespace gemmlab::cpu
