#include "backends/cpu/shared_window.hpp"

#include <link.h>

#include <gemmlab/rounding.hpp>
#include <map>

#include "backends/cpu/symbol_table.hpp"

// The ELF ABI's way to a module's thread-local storage. It takes the module's number and an offset.
extern "C" void* __tls_get_addr(std::size_t* place);

namespace gemmlab::cpu {
namespace {

constexpr std::size_t kWindowBytes = std::size_t{256} << 10;

}  // namespace

const KernelModule& KernelModule::holding(Address code) {
  static std::map<void*, KernelModule> known;
  Dl_info module{};
  dladdr(std::bit_cast<void*>(code), &module);
  if (!known.contains(module.dli_fbase)) known.emplace(module.dli_fbase, KernelModule(code));
  return known.at(module.dli_fbase);
}

KernelModule::KernelModule(Address code) {
  Dl_info module{};
  link_map* loaded = nullptr;
  if (dladdr1(std::bit_cast<void*>(code), &module, reinterpret_cast<void**>(&loaded),
              RTLD_DL_LINKMAP) == 0 ||
      dlinfo(loaded, RTLD_DI_TLS_MODID, &number_) != 0)
    return;
  const SymbolTable table = SymbolTable::of(module.dli_fname);
  for (const Elf64_Sym& symbol : table.symbols) {
    if (ELF64_ST_TYPE(symbol.st_info) != STT_TLS || symbol.st_size == 0) continue;
    variables_.push_back({symbol.st_value, symbol.st_value + symbol.st_size});
    bytes_ = std::max<std::size_t>(bytes_, variables_.back().end);
  }
  std::ranges::sort(variables_, {}, &Span::begin);
}

Address KernelModule::own_thread_locals() const {
  std::array<std::size_t, 2> place{number_, 0};
  return number_ == 0 ? 0 : reinterpret_cast<Address>(__tls_get_addr(place.data()));
}

Span KernelModule::variable_at(Address offset) const {
  const auto next = std::ranges::upper_bound(variables_, offset, {}, &Span::begin);
  return next == variables_.begin() ? *next : next[-1];
}

std::optional<unsigned> SharedWindow::offset_of(SharedMemory block, Address address) {
  if (address + kSwizzlePeriod - block.dynamic < kWindowBytes)
    return regions_[0].offset + (address - block.dynamic);
  if (module_.thread_local_bytes() == 0 || address - block.fixed > module_.thread_local_bytes())
    return {};
  const Span variable = module_.variable_at(address - block.fixed);
  auto region =
      std::ranges::find(regions_.begin() + 1, regions_.end(), variable.begin, &Region::start);
  if (region == regions_.end()) {
    // Some kernels switch buffers with an XOR, so an array is aligned to its size if there is room.
    // The gap before it keeps small overruns apart.
    const std::size_t free = regions_.back().offset + regions_.back().bytes + kSwizzlePeriod;
    std::size_t offset =
        round_up(free, std::max<std::size_t>(kSwizzlePeriod, std::bit_floor(variable.size())));
    if (offset + variable.size() > kWindowBytes * 3 / 4)
      offset = round_up<std::size_t>(free, kSwizzlePeriod);
    region = regions_.insert(
        region, {static_cast<unsigned>(offset), variable.size(), false, variable.begin});
  }
  return region->offset + (address - block.fixed - variable.begin);
}

Address SharedWindow::address_of(SharedMemory block, unsigned offset) const {
  const Region* region = &regions_.back();
  while (region > regions_.data() && region->offset > offset + kSwizzlePeriod / 2) --region;
  return (region->is_dynamic ? block.dynamic : block.fixed) + region->start + offset -
         region->offset;
}

std::optional<Address> SharedWindow::with_low_bits(SharedMemory block, unsigned bits) const {
  for (const Span span : {Span{block.dynamic, block.dynamic + kWindowBytes},
                          Span{block.fixed, block.fixed + module_.thread_local_bytes()}}) {
    const unsigned offset = bits - static_cast<unsigned>(span.begin);
    if (offset < span.size()) return span.begin + offset;
  }
  return {};
}

}  // namespace gemmlab::cpu
