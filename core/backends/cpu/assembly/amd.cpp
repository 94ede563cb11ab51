// AMD's assembly: its barriers, waits, loads and stores, and matrix instructions. A load to
// registers is made at once, as code may copy its result in C++ before it waits. One to LDS needs
// its wait.
#include "backends/cpu/assembly/mfma.hpp"
#include "backends/cpu/assembly/step.hpp"
#include "backends/cpu/async_copies.hpp"

namespace gemmlab::cpu {
namespace {

const Argument* modifier_of(const Step& step, std::string_view name) {
  const auto found = std::ranges::find(step.code.arguments, name, &Argument::name);
  return found != step.code.arguments.end() ? &*found : nullptr;
}

// The value of one such as offset:16.
int setting_of(const Step& step, std::string_view name) {
  const Argument* modifier = modifier_of(step, name);
  return modifier != nullptr && !modifier->items.empty() ? static_cast<int>(step.value(*modifier))
                                                         : 0;
}

// The width is the opcode's last part.
std::size_t width_of(const Step& step) {
  static const std::map<std::string, std::size_t> widths{
      {"b8", 1},  {"byte", 1},    {"b16", 2},  {"short", 2},    {"b32", 4},   {"dword", 4},
      {"b64", 8}, {"dwordx2", 8}, {"b96", 12}, {"dwordx3", 12}, {"b128", 16}, {"dwordx4", 16}};
  const auto found = widths.find(step.code.opcode.substr(step.code.opcode.rfind('_') + 1));
  if (found == widths.end()) step.decline();
  return found->second;
}

std::byte* vector_of(const Step& step, const Argument& argument, std::size_t bytes) {
  if (step.bytes_of(argument).size() < bytes) step.decline();
  return step.bytes_of(argument).data();
}

void transfer(const Step& step, std::byte* registers, Address address, std::size_t bytes,
              bool writes) {
  void* memory = step.access(address, bytes, writes ? Operation::kWrite : Operation::kRead);
  writes ? std::memcpy(memory, registers, bytes) : std::memcpy(registers, memory, bytes);
}

Address in_lds(const Step& step, Bits bits) {
  if (const auto found =
          step.block.cluster().window.with_low_bits(step.block.shared_memory(), bits))
    return *found;
  // Code that counts from the start of LDS has only dynamic shared memory.
  if (static_cast<unsigned>(bits) >= step.block.cluster().grid.config.shared_bytes)
    step.block.fault(FindingKind::kOutOfBounds,
                     "the address of " + step.code.opcode + " is not in shared memory");
  return step.block.shared_memory().dynamic + static_cast<unsigned>(bits);
}

// The forms with a 2 make two accesses, whose offsets count in their width, or with st64 in 64
// times that.
void access_lds(Step& step) {
  const std::string& opcode = step.code.opcode;
  const bool writes = opcode.starts_with("ds_write"), is_pair = opcode[writes ? 8 : 7] == '2';
  if (!is_pair && std::ranges::count(opcode, '_') != 2) step.decline();
  const std::size_t bytes = width_of(step),
                    unit = bytes * (opcode.find("st64") != std::string::npos ? 64 : 1);
  const Bits base = step.value(writes ? 0 : 1);
  for (std::size_t i = 0; i < (is_pair ? 2 : 1); ++i) {
    const std::size_t offset = is_pair ? setting_of(step, i == 0 ? "offset0" : "offset1") * unit
                                       : setting_of(step, "offset");
    std::byte* registers = writes ? vector_of(step, step.code.arguments.at(1 + i), bytes)
                                  : vector_of(step, step[0], (i + 1) * bytes) + i * bytes;
    transfer(step, registers, in_lds(step, base + offset), bytes, writes);
  }
}

// Each lane's bytes go to its own place after m0. Null stands for zeros.
void load_to_lds(const Step& step, Address from, std::size_t bytes) {
  const Bits base =
      step.value({Argument::Kind::kRegister, kRegisterM0}) + setting_of(step, "offset");
  for (std::size_t done = 0; done < bytes; done += std::min<std::size_t>(bytes, 4)) {
    const int piece = static_cast<int>(std::min<std::size_t>(bytes, 4));
    start_copy_at(step.thread.site.from,
                  std::bit_cast<void*>(in_lds(
                      step, base + step.thread.lane * std::max<std::size_t>(bytes, 4) + done)),
                  std::bit_cast<const void*>(from + done), piece, from != 0 ? piece : 0);
  }
  step.thread.has_loads_to_lds = true;
}

// Each access to global memory is a group of its own, as vmcnt counts them.
void access_global(Step& step) {
  const std::string& opcode = step.code.opcode;
  const bool writes = opcode.find("store") != std::string::npos,
             is_to_lds = opcode.find("_lds_") != std::string::npos;
  if (std::ranges::count(opcode, '_') != (is_to_lds ? 3 : 2)) step.decline();
  const std::size_t bytes = width_of(step), base_at = is_to_lds ? 1 : 2;
  Address address = step.value(writes || is_to_lds ? 0 : 1);
  if (base_at < step.size() && step[base_at].kind == Argument::Kind::kOperand)
    address = step.value(base_at) + static_cast<unsigned>(address);
  address += setting_of(step, "offset");
  is_to_lds ? load_to_lds(step, address, bytes)
            : transfer(step, vector_of(step, step[writes ? 1 : 0], bytes), address, bytes, writes);
  commit_copies();
}

// The arguments are the data, an offset for each lane, the buffer, and an offset for all. Beyond
// the buffer's size, for which the last does not count, a load gives zeros and a store is dropped.
void access_buffer(Step& step) {
  const bool writes = step.code.opcode.starts_with("buffer_store"),
             is_to_lds = modifier_of(step, "lds") != nullptr;
  const std::size_t bytes = width_of(step), first = is_to_lds ? 0 : 1;
  if (step.size() < first + 3 || modifier_of(step, "idxen") != nullptr ||
      std::ranges::count(step.code.opcode, '_') != 2)
    step.decline();
  BufferResource buffer{};
  std::memcpy(&buffer, vector_of(step, step[first + 1], sizeof buffer), sizeof buffer);
  const Bits offset = static_cast<unsigned>(
      (modifier_of(step, "offen") != nullptr ? step.value(first) : 0) + setting_of(step, "offset"));
  const Address address =
      buffer.start % (Bits{1} << 48) + static_cast<unsigned>(step.value(first + 2)) + offset;
  const std::size_t word = std::min<std::size_t>(bytes, 4);
  const std::size_t inside =
      offset < buffer.bytes ? std::min(bytes, (buffer.bytes - offset) / word * word) : 0;
  if (is_to_lds) {
    load_to_lds(step, inside == bytes ? address : 0, bytes);
  } else {
    std::byte* registers = vector_of(step, step[0], bytes);
    if (!writes) std::memset(registers, 0, bytes);
    if (inside > 0) transfer(step, registers, address, inside, writes);
  }
  commit_copies();
}

// The whole wave waits, so its lanes see each other's accesses afterwards.
void wait_for_counts(Step& step) {
  if (modifier_of(step, "vmcnt") != nullptr) {
    wait_for_copies(setting_of(step, "vmcnt"));
  } else if (step[0].kind != Argument::Kind::kName) {
    const Bits counts = step.value(0);
    wait_for_copies(static_cast<int>((counts & 15) | (counts >> 14 & 3) << 4));
  }
  step.block.meet(&step, 0, kArrivingLanes, step.thread.site.from);
}

void multiply_in_wave(Step& step) {
  const std::span<std::byte> sums = step.bytes_of(step[0]), a = step.bytes_of(step[1]),
                             old = step.bytes_of(step[3]);
  if (old.size() == sums.size()) {
    std::memmove(sums.data(), old.data(), sums.size());
  } else {
    if (step.value(3) != 0) step.decline();
    std::ranges::fill(sums, std::byte{});
  }
  const MfmaOperands operands{a.data(),
                              vector_of(step, step[2], a.size()),
                              sums.data(),
                              static_cast<int>(a.size()),
                              static_cast<int>(sums.size()),
                              setting_of(step, "cbsz"),
                              setting_of(step, "abid"),
                              setting_of(step, "blgp")};
  if (!try_mfma(&step.code.opcode[std::strlen("v_mfma_")], operands, step.thread.site.from))
    step.decline();
}

void read_first_lane(Step& step) {
  const Bits own = step.value(1);
  const Meeting wave = step.block.meet(&own, sizeof own, kArrivingLanes, step.thread.site.from);
  step.set(0, wave.from<Bits>(std::countr_zero(wave.present)));
}

}  // namespace

std::span<const Opcode> amd_opcodes() {
  static constexpr Opcode kRows[] = {
      {"s_setprio s_nop s_sleep v_nop", do_nothing},
      // Waves may take it at different lines, which some kernels do on purpose.
      {"s_barrier", [](Step& step) { step.block.barrier(false, step.thread.site.from, false); }},
      {"s_waitcnt", wait_for_counts, 1},
      {"s_mov_b32 v_mov_b32 v_accvgpr_read_b32 v_accvgpr_write_b32",
       [](Step& step) { step.set(0, step.value_in({Format::Kind::kF32}, step[1])); }, 2},
      {"s_add_u32 v_add_u32",
       [](Step& step) { step.set(0, static_cast<unsigned>(step.value(1) + step.value(2))); }, 3},
      {"v_readfirstlane_b32", read_first_lane, 2},
      {"ds_read_* ds_read2* ds_write_* ds_write2*", access_lds, 2},
      {"global_load_* global_store_* flat_load_* flat_store_*", access_global, 2},
      {"buffer_load_* buffer_store_*", access_buffer, 3},
      {"v_mfma_*", multiply_in_wave, 4}};
  return kRows;
}

}  // namespace gemmlab::cpu
