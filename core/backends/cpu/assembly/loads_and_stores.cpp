// PTX's loads, stores, atomics, fences, address conversions and cp.async.
#include <atomic>

#include "backends/cpu/assembly/step.hpp"
#include "backends/cpu/async_copies.hpp"

namespace gemmlab::cpu {
namespace {

void fence_for(const Step& step) {
  std::atomic_thread_fence(std::memory_order_seq_cst);
  if (step.watch != nullptr)
    step.watch->fence(step.code.has("cta") ? Scope::kBlock : Scope::kDevice);
}

// Returns the memory for a list of values.
char* accessed(const Step& step, const Argument& address, std::size_t count, bool writes,
               bool is_atomic = false) {
  const Instruction& code = step.code;
  const Address pointer = step.pointer(address);
  const std::size_t bytes = count * step.format().bytes() * step.format().lanes;
  step.require_alignment(pointer, bytes);
  if (writes && (code.has("release") || code.has("acq_rel"))) fence_for(step);
  if (step.watch == nullptr) return std::bit_cast<char*>(pointer);
  const Operation plain = writes ? Operation::kWrite : Operation::kRead;
  if (is_atomic || code.has("relaxed") || code.has("acquire") || code.has("release")) {
    step.watch->poll();
    step.access(pointer, bytes, writes ? Operation::kAtomicWrite : Operation::kAtomicRead);
  } else if (code.has("volatile")) {
    step.watch->volatile_access(pointer, bytes, plain, step.thread.site.from);
  } else {
    step.access(pointer, bytes, plain);
  }
  return std::bit_cast<char*>(pointer);
}

void load(Step& step) {
  const std::span<const Argument> items = Step::items_of(step[0]);
  const Format format{step.format().kind, step.format().bits * step.format().lanes};
  const char* from = accessed(step, step[1], items.size(), false);
  for (std::size_t i = 0; i < items.size(); ++i)
    step.set(items[i], format.widened(Format::bits_at(from + i * format.bytes(), format.bytes())));
}

void store(Step& step) {
  const std::span<const Argument> items = Step::items_of(step[1]);
  const int bytes = step.format().bytes() * step.format().lanes;
  std::array<Bits, 8> values{};
  for (std::size_t i = 0; i < items.size(); ++i)
    values.at(i) = step.value_in(step.format(), items[i]);
  char* to = accessed(step, step[0], items.size(), true);
  for (std::size_t i = 0; i < items.size(); ++i) std::memcpy(to + i * bytes, &values.at(i), bytes);
}

Bits combined(const Step& step, Bits old, Bits given) {
  const Instruction& code = step.code;
  const Format format = step.format();
  if (code.has("exch")) return given;
  if (code.has("cas")) return old == format.cut(given) ? step.value(3) : old;
  if (code.has("and")) return old & given;
  if (code.has("or")) return old | given;
  if (code.has("xor")) return old ^ given;
  if (code.has("inc")) return old >= format.cut(given) ? 0 : old + 1;
  if (!format.is_real()) {
    const bool is_less = format.kind == Format::Kind::kSigned
                             ? format.widened(given) < format.widened(old)
                             : format.cut(given) < old;
    return code.has("add") ? old + given : is_less == code.has("min") ? given : old;
  }
  if (!code.has("add")) step.decline();
  Bits sums = 0;
  for (int shift = 0; shift < format.lanes * format.bits; shift += format.bits)
    sums |= format.encoded(format.decoded(old >> shift) + format.decoded(given >> shift)) << shift;
  return sums;
}

// `red` is an `atom` with no result.
void update(Step& step) {
  const std::size_t first = step.code.name == "atom" ? 1 : 0;
  if (step.size() < first + (step.code.has("cas") ? 3 : 2)) step.decline();
  const std::span<const Argument> given = Step::items_of(step[first + 1]);
  const int bytes = step.format().bytes() * step.format().lanes;
  char* place = accessed(step, step[first], given.size(), true, true);
  for (std::size_t i = 0; i < given.size(); ++i, place += bytes) {
    const Bits value = step.value_in(step.format(), given[i]);
    const auto exchange = [&]<class Word>(Word /*type*/) -> Bits {
      const std::atomic_ref<Word> word(*reinterpret_cast<Word*>(place));
      Word old = word;
      while (!word.compare_exchange_weak(old, static_cast<Word>(combined(step, old, value)))) {
      }
      return old;
    };
    const Bits old = bytes == 2   ? exchange(std::uint16_t{})
                     : bytes == 4 ? exchange(std::uint32_t{})
                                  : exchange(Bits{});
    if (first == 1) step.set(Step::items_of(step[0])[i], old);
  }
}

// Code that converts a pointer to another kind of memory never uses the result.
void convert_address(Step& step) {
  const Bits given = step.value(1);
  if (step.code.has("global") || step.code.has("const")) return step.set(0, given);
  if (!step.code.has("to")) return step.set(0, step.shared_pointer(step[1]));
  const Step::SharedAddress address =
      step.shared_address_of(given).value_or(Step::SharedAddress{UINT8_MAX, 0});
  step.set(0, static_cast<unsigned>(address.rank) << kRankShift | address.offset);
}

// Gives the same place in another block of the cluster.
void map_address(Step& step) {
  const unsigned offset = step.shared_address(step.value(1)).offset;
  const auto rank = static_cast<unsigned>(step.value(2));
  const bool is_generic =
      !step.code.has("shared::cluster") && rank < step.block.cluster().blocks.size();
  step.set(
      0, is_generic ? step.in_shared(static_cast<int>(rank), offset) : rank << kRankShift | offset);
}

void copy_asynchronously(Step& step) {
  const auto bytes = static_cast<int>(step.value(2));
  int source_bytes = bytes;
  if (step.size() > (step.code.has("L2::cache_hint") ? 4 : 3)) {
    const auto given = static_cast<unsigned>(step.value(3));
    source_bytes = step[3].is_predicate || step[3].kind == Argument::Kind::kNot
                       ? (given != 0 ? 0 : bytes)
                       : static_cast<int>(std::min<unsigned>(given, bytes));
  }
  start_copy_at(step.thread.site.from, std::bit_cast<void*>(step.shared_pointer(step[0])),
                std::bit_cast<const void*>(step.value(1)), bytes, source_bytes);
}

}  // namespace

std::span<const Opcode> memory_opcodes() {
  static constexpr Opcode kRows[] = {
      {"ld ldu", load, 2, 1},
      {"st", store, 2, 1},
      {"atom red", update, 2, 1, "add min max and or xor inc exch cas noftz"},
      {"fence membar", [](Step& step) { fence_for(step); }, 0, 0, "gl"},
      {"fence.proxy.async",
       [](Step& step) {
         if (step.watch != nullptr) step.watch->order().fence_proxy();
       }},
      {"fence.mbarrier_init fence.proxy.tensormap* prefetch* cp.async.bulk.prefetch*", do_nothing},
      {"createpolicy*", [](Step& step) { step.set(0, 0); }, 1},
      {"cvta", convert_address, 2, 0, "to"},
      {"isspacep.shared",
       [](Step& step) { step.set(0, step.shared_address_of(step.value(1)) ? 1 : 0); }, 2},
      {"mapa", map_address, 3},
      {"cp.async", copy_asynchronously, 3},
      {"cp.async.commit_group", [](Step& /*step*/) { commit_copies(); }},
      {"cp.async.wait_group", [](Step& step) { wait_for_copies(static_cast<int>(step.value(0))); },
       1},
      {"cp.async.wait_all", [](Step& step) { land_copies(step.thread, INT32_MAX); }}};
  return kRows;
}

}  // namespace gemmlab::cpu
