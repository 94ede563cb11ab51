// `ncu --page source --csv`, with `--print-source cuda,sass` or `sass`. The first has a table for
// each kernel and file, in which each source line is followed by its instructions.
#include <algorithm>
#include <set>

#include "inspect/instruction_kind.hpp"
#include "profile/readers.hpp"

namespace gemmlab {
namespace {

Activity own_unit(const std::string& instruction) {
  const Strings words = split(instruction, ' ');
  const InstructionKind kind =
      kind_of(words.at(instruction.starts_with('@') && words.size() > 1 ? 1 : 0));
  if (kind == InstructionKind::kMatrix) return Activity::kMatrix;
  return kind == InstructionKind::kMultiplyAdd || kind == InstructionKind::kVector
             ? Activity::kVector
             : Activity::kOther;
}

Cost cost_in(const CsvSheet& sheet, Activity unit) {
  const auto count = [&](const std::string& name) {
    const auto column = sheet.find_column(name);
    return column && sheet.text(*column) != "-" ? sheet.count(*column) : 0;
  };
  Cost cost{count("Instructions Executed"), sheet.count(sheet.column("# Samples"))};
  cost.stall = cost.latency - std::min(cost.latency, count("stall_selected"));
  std::uint64_t unexplained = cost.latency;
  const auto charge = [&](Activity cause, std::initializer_list<const char*> states) {
    for (const char* state : states) {
      const std::uint64_t samples = std::min(unexplained, count(std::string("stall_") + state));
      cost.of(cause) += samples;
      unexplained -= samples;
    }
  };
  charge(Activity::kGlobalWait, {"long_sb", "lg", "tex", "drain", "membar"});
  charge(Activity::kSharedWait, {"short_sb", "mio"});
  charge(Activity::kBarrier, {"barrier"});
  charge(Activity::kMatrix, {"gmma"});
  charge(unit, {"math", "selected", "wait", "dispatch"});
  cost.of(Activity::kOther) += unexplained;
  return cost;
}

// ncu lists an inlined instruction under each of its frames, but not in their order. So the order
// is guessed, from the innermost: the toolchain's headers, files in an include folder, other
// headers, and source files. Frames of the same kind keep ncu's order.
void order_frames(std::vector<SourcePlace>& frames) {
  std::ranges::stable_sort(frames, {}, [](const SourcePlace& frame) {
    if (is_toolchain_header(frame.file)) return 0;
    if (contains(frame.file, "/include/")) return 1;
    return contains(Strings{".h", ".hpp", ".cuh"}, fs::path(frame.file).extension().string()) ? 2
                                                                                              : 3;
  });
}

class NcuReader {
 public:
  explicit NcuReader(CsvSheet& sheet) : sheet_(sheet) {}

  std::vector<Trace> read() {
    do {
      const std::string first = lowercase(trimmed(sheet_.text(0)));
      if (first == "file path" || first == "file name") {
        place_ = {sheet_.text(1), 0};
      } else if (first == "function name" || first == "kernel name") {
        enter_kernel(sheet_.text(1));
      } else if (first == "line no" || first == "address") {
        sheet_.take_as_header();
      } else {
        read_row();
      }
    } while (sheet_.next());
    for (Trace& trace : traces_) {
      for (TracedInstruction& instruction : trace.instructions) order_frames(instruction.frames);
    }
    return std::move(traces_);
  }

 private:
  // If a source file comes again under the same kernel's name, it belongs to another launch.
  void enter_kernel(const std::string& name) {
    if (name != kernel_ || files_.contains(place_.file)) {
      traces_.push_back({demangled(name), sheet_.file(), Unit::kSamples});
      files_.clear();
      index_at_.clear();
    }
    kernel_ = name;
    files_.insert(place_.file);
  }

  void read_row() {
    const std::size_t address = sheet_.column("Address");
    if (traces_.empty()) enter_kernel(sheet_.file().stem());
    Trace& trace = traces_.back();
    if (address > 0 && sheet_.is_count(0)) {
      while (sheet_.mend(1)) {
      }
      place_.line = static_cast<int>(sheet_.count(0));
      trace.texts[place_] = trimmed(sheet_.text(1));
      return;  // its figures are the sums of the rows below it
    }
    if (!trimmed(sheet_.text(address)).starts_with("0x")) return;  // "...", for a gap
    const auto [known, is_new] =
        index_at_.try_emplace(sheet_.text(address), trace.instructions.size());
    const std::string text = trimmed(sheet_.text(sheet_.column("Source", address)));
    // A NOP only lets the instruction before it finish, so its time goes to that instruction's
    // unit.
    if (text != "NOP") unit_ = own_unit(text);
    if (is_new) trace.instructions.push_back({text, {}, cost_in(sheet_, unit_)});
    if (place_.line > 0) trace.instructions[known->second].frames.push_back(place_);
  }

  CsvSheet& sheet_;
  std::vector<Trace> traces_;
  std::string kernel_;
  std::set<std::string> files_;
  std::map<std::string, std::size_t> index_at_;
  SourcePlace place_;
  Activity unit_ = Activity::kOther;
};

}  // namespace

std::vector<Trace> read_ncu_source(CsvSheet& sheet) { return NcuReader(sheet).read(); }

}  // namespace gemmlab
