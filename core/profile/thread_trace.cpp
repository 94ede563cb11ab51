// rocprofv3's stats_*.csv: CodeObj, Vaddr, Instruction, Hitcount, Latency, Stall, Idle, Source.
#include "inspect/instruction_kind.hpp"
#include "profile/readers.hpp"

namespace gemmlab {
namespace {

// A load's time shows on the wait that follows it, and the wait's counter says what it was.
Activity cause_of_amd(const std::string& instruction) {
  const std::string opcode = instruction.substr(0, instruction.find(' '));
  if (opcode.starts_with("s_wait")) {
    for (const char* counter : {"vmcnt", "vscnt", "loadcnt", "storecnt"}) {
      if (contains(instruction, counter)) return Activity::kGlobalWait;
    }
    return contains(instruction, "lgkmcnt") || contains(instruction, "dscnt") ||
                   contains(instruction, "kmcnt")
               ? Activity::kSharedWait
               : Activity::kOther;
  }
  switch (kind_of(opcode)) {
    case InstructionKind::kMatrix:
      return Activity::kMatrix;
    case InstructionKind::kMultiplyAdd:
    case InstructionKind::kVector:
      return Activity::kVector;
    case InstructionKind::kGlobal:
    case InstructionKind::kScratch:
      return Activity::kGlobalWait;
    case InstructionKind::kShared:
      return Activity::kSharedWait;
    case InstructionKind::kBarrier:
      return Activity::kBarrier;
    default:
      return Activity::kOther;
  }
}

// "inner.h:264 -> user.cpp:49". A path may hold colons itself.
std::vector<SourcePlace> frames_in(const std::string& source) {
  std::vector<SourcePlace> frames;
  for (const std::string& part : split(replaced(source, " -> ", "\n"), '\n')) {
    const std::string frame = trimmed(part);
    const std::size_t colon = frame.rfind(':');
    if (colon != std::string::npos && colon > 0)
      frames.push_back({frame.substr(0, colon), std::atoi(&frame[colon + 1])});
  }
  return frames;
}

}  // namespace

std::vector<Trace> read_thread_trace(CsvSheet& sheet) {
  sheet.take_as_header();
  const std::size_t instruction = sheet.column("Instruction");
  const std::size_t hitcount = sheet.column("Hitcount");
  const std::size_t latency = sheet.column("Latency");
  const std::size_t stall = sheet.column("Stall");
  const std::size_t idle = sheet.column("Idle");
  const std::size_t source = sheet.column("Source");
  std::vector<Trace> traces;
  while (sheet.next()) {
    while (sheet.mend(sheet.is_count(hitcount) ? source : instruction)) {
    }
    const std::string text = trimmed(sheet.text(instruction));
    const std::string place = source < sheet.cells().size() ? trimmed(sheet.text(source)) : "";
    // A label row starts a kernel. Its Source is the kernel's name, not a place.
    if (text.starts_with(';')) {
      traces.push_back({demangled(place.empty() ? trimmed(text.substr(1)) : place), sheet.file()});
      continue;
    }
    if (traces.empty()) traces.push_back({sheet.file().stem(), sheet.file()});
    Cost cost{sheet.count(hitcount), sheet.count(latency), sheet.count(stall), sheet.count(idle)};
    cost.of(cause_of_amd(text)) = cost.latency;
    traces.back().instructions.push_back({text, frames_in(place), cost});
  }
  return traces;
}

}  // namespace gemmlab
