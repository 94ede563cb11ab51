#include "inspect/inspection.hpp"

#include <spdlog/fmt/fmt.h>

#include "inspect/instruction_kind.hpp"
#include "inspect/main_loop.hpp"
#include "inspect/occupancy.hpp"

namespace gemmlab {
namespace {

Json main_loop_of(const Arch& arch, const MachineCode& code) {
  const std::vector<std::size_t> body = find_main_loop(code.instructions);
  if (body.empty()) return nullptr;
  Json mix = Json::object();
  for (const char* name : kInstructionKindNames) mix[name] = 0;
  int cycles = 0;
  int matrix_cycles = 0;
  for (const std::size_t at : body) {
    const std::string& opcode = code.instructions[at].opcode;
    const InstructionKind kind = kind_of(opcode);
    const int issue_cycles = amd_issue_cycles(opcode);
    Json& count = mix[kInstructionKindNames.at(static_cast<std::size_t>(kind))];
    count = count.get<int>() + 1;
    cycles += issue_cycles;
    if (kind == InstructionKind::kMatrix) matrix_cycles += issue_cycles;
  }
  Json loop{{"instructions", body.size()}, {"mix", mix}};
  if (arch.is_amd())
    loop.update({{"issue_cycles", cycles},
                 {"matrix_cycles", matrix_cycles},
                 {"matrix_share", 1.0 * matrix_cycles / cycles}});
  return loop;
}

std::string describe_loop(const Json& loop) {
  if (loop.is_null()) return "  main loop   none that multiplies\n";
  std::string text =
      fmt::format("  main loop   {} instructions\n", loop["instructions"].get<int>());
  for (const auto& [kind, count] : loop["mix"].items()) {
    if (count != 0) text += fmt::format("{:>18} {}\n", count.get<int>(), replaced(kind, "_", " "));
  }
  if (loop.value("matrix_cycles", 0) == 0) return text;
  return text + fmt::format(
                    "              matrix instructions take {} of {} issue cycles ({:.1f}%), at 4 "
                    "for any other\n",
                    loop["matrix_cycles"].get<int>(), loop["issue_cycles"].get<int>(),
                    100 * loop["matrix_share"].get<double>());
}

}  // namespace

Json inspection_of(const Arch& arch, const MachineCode& code, const KernelUse* launch) {
  constexpr int kUsualBlock = 256;
  // For a kernel with no launch bounds, AMD's metadata give the hardware's limit.
  const bool has_bounds =
      code.most_threads > 0 && (code.most_threads < kMostBlockThreads || !arch.is_amd());
  const int threads = launch != nullptr ? launch->block_threads
                      : has_bounds      ? code.most_threads
                                        : kUsualBlock;
  const int dynamic = launch != nullptr ? launch->dynamic_shared_bytes : 0;
  const Occupancy occupancy = occupancy_of(arch, code, threads, dynamic);
  Json found{
      {"arch", arch.name}, {"kernel", demangled(code.symbol)}, {"registers", code.registers}};
  if (arch.is_amd()) {
    found.update({{"vgpr", code.registers - code.accumulation_registers},
                  {"agpr", code.accumulation_registers},
                  {"sgpr", code.scalar_registers}});
  }
  found.update({{"shared_bytes", code.shared_bytes + dynamic},
                {"scratch_bytes", code.scratch_bytes},
                {"spills", code.spills},
                {"block_threads", threads},
                {"launch_known", launch != nullptr},
                {"blocks_per_unit", occupancy.blocks},
                {"waves_per_simd", occupancy.waves_per_simd},
                {"occupancy", occupancy.waves_per_simd / occupancy.most_waves_per_simd},
                {"limited_by", occupancy.limited_by},
                {"main_loop", main_loop_of(arch, code)}});
  return found;
}

std::string render_inspection(const Json& inspection) {
  const auto number = [&](const char* field) { return inspection.at(field).get<double>(); };
  const bool amd = inspection.contains("vgpr");
  std::string text =
      fmt::format("  kernel      {}\n", printable(inspection.at("kernel").get<std::string>()));
  text += amd ? fmt::format("  registers   {} VGPR, {} AGPR, {} SGPR\n", number("vgpr"),
                            number("agpr"), number("sgpr"))
              : fmt::format("  registers   {}\n", number("registers"));
  text +=
      fmt::format("  {:<12}{} bytes a block of {} threads{}\n", amd ? "LDS" : "shared",
                  number("shared_bytes"), number("block_threads"),
                  inspection.at("launch_known").get<bool>()
                      ? ""
                      : " (the launch is unknown here, so dynamic shared memory is not counted)");
  text += fmt::format("  spills      {}, and {} bytes of scratch a thread\n", number("spills"),
                      number("scratch_bytes"));
  text += fmt::format("  occupancy   {} {} a SIMD ({:.0f}%), limited by {}\n",
                      number("waves_per_simd"), amd ? "waves" : "warps", 100 * number("occupancy"),
                      inspection.at("limited_by").get<std::string>());
  return text + describe_loop(inspection.at("main_loop"));
}

std::string render_listing(const MachineCode& code) {
  const std::vector<std::size_t> loop = find_main_loop(code.instructions);
  SourceLines sources;
  SourcePlace last;
  std::string text;
  for (std::size_t at = 0; at < code.instructions.size(); ++at) {
    const Instruction& instruction = code.instructions[at];
    if (instruction.place != last && instruction.place.line > 0) {
      last = instruction.place;
      text += fmt::format("{}  {}\n", last.brief(), printable(sources.at(last)));
    }
    text += fmt::format("  {}   {}\n", std::ranges::binary_search(loop, at) ? "loop" : "    ",
                        instruction.text);
  }
  return text;
}

}  // namespace gemmlab
