#include "backends/cpu/assembly/step.hpp"

#include <chrono>

namespace gemmlab::cpu {

Bits Step::value(const Argument& argument) const {
  using enum Argument::Kind;
  switch (argument.kind) {
    case kOperand: {
      const AsmOperand& operand = operands_[argument.number];
      if (operand.place == nullptr) return operand.value;
      access(reinterpret_cast<Address>(operand.place), operand.bytes, Operation::kRead);
      return Format::bits_at(operand.place, static_cast<int>(operand.bytes));
    }
    case kRegister:
      return argument.number < thread.registers.size() ? thread.registers[argument.number] : 0;
    case kName:
      return argument.items.empty() ? special(argument.name) : value(argument.items[0]);
    case kList:
      return argument.items.empty() ? 0 : value(argument.items[0]);
    case kSum:
      return value(argument.items[0]) + value(argument.items[1]);
    case kProduct:
      return value(argument.items[0]) * value(argument.items[1]);
    case kNot:
      return value(argument.items[0]) == 0 ? 1 : 0;
    default:
      return argument.number;
  }
}

void Step::set(const Argument& argument, Bits value) const {
  if (argument.kind == Argument::Kind::kRegister) {
    if (thread.registers.size() <= argument.number) thread.registers.resize(argument.number + 1);
    thread.registers[argument.number] = value;
  } else if (argument.kind == Argument::Kind::kOperand) {
    // Some assembly uses an input as scratch space.
    const std::span<std::byte> place = bytes_of(argument);
    access(reinterpret_cast<Address>(place.data()), place.size(), Operation::kWrite);
    std::memcpy(place.data(), &value, std::min(place.size(), sizeof value));
  } else if (argument.name != "_") {
    decline();
  }
}

std::span<std::byte> Step::bytes_of(const Argument& argument) const {
  if (argument.kind != Argument::Kind::kOperand) return {};
  const AsmOperand& operand = operands_[argument.number];
  return {static_cast<std::byte*>(operand.place != nullptr ? operand.place : &operand.value),
          operand.bytes};
}

Bits Step::special(const std::string& name) const {
  const dim3 cluster = block.cluster().grid.config.cluster;
  if (const std::size_t dot = name.find('.'); dot + 2 == name.size()) {
    const auto along = [&](auto size) -> Bits {
      return name.back() == 'x' ? size.x : name.back() == 'y' ? size.y : size.z;
    };
    const std::string_view vector(name.data(), dot);
    if (vector == "%tid") return along(threadIdx);
    if (vector == "%ntid") return along(blockDim);
    if (vector == "%ctaid") return along(blockIdx);
    if (vector == "%nctaid") return along(gridDim);
    if (vector == "%clusterid") return along(blockIdx) / along(cluster);
    if (vector == "%nclusterid") return along(gridDim) / along(cluster);
    if (vector == "%cluster_ctaid") return along(blockIdx) % along(cluster);
    if (vector == "%cluster_nctaid") return along(cluster);
  }
  if (name == "%laneid") return lane();
  if (name == "%warpid") return thread.number / 32;
  if (name == "%lanemask_lt") return (Bits{1} << lane()) - 1;
  if (name == "WARP_SZ") return 32;
  if (name == "%cluster_ctarank") return block.rank();
  if (name == "%cluster_nctarank") return block.cluster().blocks.size();
  if (name == "%smid")
    return block.cluster().watch.blocks[block.rank()] % current_arch().multiprocessors;
  if (name == "%dynamic_smem_size") return block.cluster().grid.config.shared_bytes;
  if (name == "%clock" || name == "%clock64" || name == "%globaltimer")
    return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
  block.abandon({.unsupported = name + " in " + code.opcode + thread.site.text()});
}

std::optional<Step::SharedAddress> Step::shared_address_of(Address pointer) const {
  Cluster& cluster = block.cluster();
  for (const BlockRunner& owner : cluster.blocks) {
    if (const std::optional<unsigned> offset =
            cluster.window.offset_of(owner.shared_memory(), pointer))
      return SharedAddress{owner.rank(), *offset};
  }
  return {};
}

Step::SharedAddress Step::shared_address(Bits address) const {
  const auto low = static_cast<unsigned>(address);
  const bool is_pointer = address >> 32 != 0 && address >> 32 != UINT32_MAX;
  if (!is_pointer && low >> kRankShift < block.cluster().blocks.size())
    return {static_cast<int>(low >> kRankShift), low % (1U << kRankShift)};
  const std::optional<Address> pointer =
      is_pointer ? address : block.cluster().window.with_low_bits(block.shared_memory(), low);
  if (const std::optional<SharedAddress> found =
          pointer ? shared_address_of(*pointer) : std::nullopt)
    return *found;
  block.fault(FindingKind::kOutOfBounds,
              "the address of " + code.opcode + " is not in shared memory");
}

Address Step::shared_pointer(const Argument& argument) const {
  const SharedAddress address = shared_address(value(argument));
  return in_shared(address.rank, address.offset);
}

Address Step::pointer(const Argument& argument) const {
  const auto is_shared = [](const std::string& modifier) { return modifier.starts_with("shared"); };
  return std::ranges::any_of(code.modifiers, is_shared) ? shared_pointer(argument)
                                                        : value(argument);
}

void Step::require_alignment(Address address, std::size_t alignment) const {
  if (address % alignment != 0)
    block.fault(FindingKind::kMisaligned, "an address of " + code.opcode +
                                              " is not a multiple of " + std::to_string(alignment));
}

void* Step::access(Address address, std::size_t bytes, Operation operation) const {
  if (watch != nullptr) watch->access(address, bytes, operation, thread.site.from);
  return std::bit_cast<void*>(address);
}

void Step::decline() const { block.abandon({.unsupported = code.opcode + thread.site.text()}); }

}  // namespace gemmlab::cpu
