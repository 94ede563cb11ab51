#include "backends/cpu/watch/watched_module.hpp"

#include <cxxabi.h>
#include <dlfcn.h>
#include <link.h>

#include <gemmlab/compat/cpu/watched.hpp>
#include <map>
#include <memory>
#include <stdexcept>

#include "backends/cpu/symbol_table.hpp"

namespace gemmlab::cpu {
namespace {

constexpr const char* kLowerFence = "gemmlab_fence_below";
constexpr std::string_view kShapePrefix = "gemmlab_shape_of_";

using Shapes = std::multimap<std::string, SharedShape>;  // by the whole name of the variable

std::string whole_name(std::string_view symbol) {
  const std::unique_ptr<char, void (*)(void*)> plain(
      symbol.starts_with("_Z")
          ? abi::__cxa_demangle(std::string(symbol).c_str(), nullptr, nullptr, nullptr)
          : nullptr,
      std::free);
  return plain ? plain.get() : std::string(symbol);
}

std::string last_name(const std::string& whole) { return whole.substr(whole.rfind(':') + 1); }

Array shared_variable(const std::string& whole, Span own, const Shapes& shapes) {
  Array array{last_name(whole), Array::Kind::kShared, own};
  // Several scopes of one function may use a name.
  for (auto [found, end] = shapes.equal_range(whole); found != end; ++found) {
    const SharedShape& shape = found->second;
    std::size_t bytes = std::size_t{shape.element_bytes} * shape.extents[0];
    std::vector<std::int64_t> inner_extents;
    for (const unsigned extent : std::span(shape.extents).subspan(1)) {
      if (extent != 0) bytes *= inner_extents.emplace_back(extent);
    }
    if (own.size() != (bytes != 0 ? bytes : sizeof(void*))) continue;
    if (bytes == 0) array.kind = Array::Kind::kPointerToDynamic;
    array.element_bytes = shape.element_bytes;
    array.inner_extents = inner_extents;
  }
  return array;
}

// Gives each array half of the gap on each side, so that an overrun is attributed to the nearest.
void share_out_gaps(std::vector<Array>& arrays) {
  std::ranges::sort(arrays, {}, [](const Array& array) { return array.own.begin; });
  Address boundary = 1;
  for (std::size_t at = 0; at < arrays.size(); ++at) {
    const Address end = arrays[at].own.end;
    const Address next =
        at + 1 < arrays.size() ? arrays[at + 1].own.begin : end + GEMMLAB_SHARED_SPACING_;
    arrays[at].near = {boundary, (end + next) / 2};
    boundary = arrays[at].near.end;
  }
}

}  // namespace

const WatchedModule& WatchedModule::at(const std::string& path) {
  static std::map<std::string, WatchedModule> known;
  if (!known.contains(path)) known.emplace(path, WatchedModule(path));
  return known.at(path);
}

WatchedModule::WatchedModule(const std::string& path)
    : handle_(dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD)) {
  const SymbolTable table = SymbolTable::of(path.c_str());
  const auto fence = std::ranges::find_if(
      table.symbols, [&](const Elf64_Sym& symbol) { return table.name_of(symbol) == kLowerFence; });
  link_map* loaded = nullptr;
  if (handle_ == nullptr || fence == table.symbols.end() ||
      dlinfo(handle_, RTLD_DI_LINKMAP, static_cast<void*>(&loaded)) != 0)
    throw std::runtime_error("its module has no symbols");
  image_ = {loaded->l_addr, loaded->l_addr};
  for (const Elf64_Shdr& section : table.sections) {
    if ((section.sh_flags & SHF_EXECINSTR) != 0)
      image_.end = std::max(image_.end, image_.begin + section.sh_addr + section.sh_size);
  }

  Shapes shapes;
  for (const Elf64_Sym& symbol : table.symbols) {
    if (ELF64_ST_TYPE(symbol.st_info) != STT_OBJECT || symbol.st_size == 0) continue;
    std::string name = whole_name(table.name_of(symbol));
    const Span own{image_.begin + symbol.st_value, image_.begin + symbol.st_value + symbol.st_size};
    if (const std::size_t prefix = name.rfind(kShapePrefix); prefix != std::string::npos) {
      shapes.emplace(name.erase(prefix, kShapePrefix.size()),
                     *std::bit_cast<const SharedShape*>(own.begin));
    } else if (table.is_writable(symbol) && !table.name_of(symbol).starts_with("_ZGV")) {
      globals_.push_back({last_name(name), Array::Kind::kGlobal, own, own, own});
    }
  }
  for (const Elf64_Sym& symbol : table.symbols) {
    const std::string_view name = table.name_of(symbol);
    if (ELF64_ST_TYPE(symbol.st_info) != STT_TLS || symbol.st_size == 0 ||
        symbol.st_value < fence->st_value || name.starts_with("gemmlab_fence_"))
      continue;
    const Address begin = symbol.st_value - fence->st_value;
    // Of the flag that guards an initialisation, only the first byte is used.
    const bool is_guard = name.starts_with("_ZGV") || name == "__tls_guard";
    const Span own{begin, begin + (is_guard ? 1 : symbol.st_size)};
    if (is_guard || begin % GEMMLAB_SHARED_SPACING_ != 0) {
      from_fence_.others.push_back(own);
    } else {
      from_fence_.arrays.push_back(shared_variable(whole_name(name), own, shapes));
    }
  }
  share_out_gaps(from_fence_.arrays);
}

WatchedModule::ThreadLocals WatchedModule::thread_locals() const {
  const auto fence = reinterpret_cast<Address>(dlsym(handle_, kLowerFence));
  const auto placed = [=](Span span) { return Span{fence + span.begin, fence + span.end}; };
  ThreadLocals locals = from_fence_;
  for (Span& other : locals.others) other = placed(other);
  for (Array& array : locals.arrays) {
    array.own = placed(array.own);
    array.readable = array.near = placed(array.near);
  }
  return locals;
}

}  // namespace gemmlab::cpu
