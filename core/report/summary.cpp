#include "report/summary.hpp"

#include <set>

#include "report/svg.hpp"

namespace gemmlab {
namespace {

std::string bold(const std::string& text) { return "<b>" + html_escaped(text) + "</b>"; }

std::string share_of_cases(std::size_t some, std::size_t all) {
  return all == 1     ? "its one case"
         : some < all ? fmt::format("{} of its {} cases", some, all)
                      : fmt::format("all its {} cases", all);
}

std::string list_items(Strings lines, const std::string& attributes, const char* rest) {
  constexpr std::size_t kMostLines = 8;
  if (lines.size() > kMostLines) {
    const std::size_t left_out = lines.size() - kMostLines + 1;
    lines.resize(kMostLines - 1);
    lines.push_back(fmt::format("{} more {}.", left_out, rest));
  }
  std::string html;
  for (const std::string& line : lines) html += fmt::format("<li{}>{}\n", attributes, line);
  return html;
}

Strings failure_lines(const Records& all) {
  constexpr std::size_t kLongestReason = 200;
  Strings lines;
  for (const auto& [variant, own] : grouped(all, &StoredRecord::variant)) {
    Records failed = own;
    std::erase_if(failed, [](const StoredRecord* one) { return !one->has_failed(); });
    if (failed.empty()) continue;
    const StoredRecord& first = *failed.front();
    const bool is_wrong = std::ranges::all_of(
        failed, [](const StoredRecord* one) { return one->status == Status::kWrong; });
    lines.push_back(fmt::format(
        "{} {} in {}. At {} ({}): {}", bold(variant), is_wrong ? "was wrong" : "failed",
        share_of_cases(failed.size(), own.size()),
        html_escaped(trimmed(first.task + " " + first.params)), html_escaped(first.status_name),
        html_escaped(cut_to(first.reason, kLongestReason))));
  }
  return lines;
}

std::string beside_vendor(const Records& best, Measured Metrics::* ratio, const char* of_what) {
  const std::optional<Ratios> ratios = ratios_of(best, ratio);
  if (!ratios) return {};
  return fmt::format("{} times the vendor's {}{}", chart_number(ratios->mean), of_what,
                     ratios->count == 1
                         ? ""
                         : fmt::format(" on average and {} at worst", chart_number(ratios->worst)));
}

Records best_in_each_task(const Records& records, const Rate& rate) {
  Records best;
  for (const auto& [task, rivals] : grouped(records, &StoredRecord::task))
    best.push_back(best_of(rivals, rate));
  return best;
}

// The winner is the best in the most cases that have a rival. If that is the vendor's library, the
// best of the others is named too.
std::string winner_text(Records panel, const Rate& rate, const char* is_best,
                        Measured Metrics::* ratio, const char* of_what) {
  std::erase_if(panel, [&](const StoredRecord* one) { return rate.of(*one) <= 0; });
  if (panel.empty()) return {};
  Records contested;
  for (const auto& [task, rivals] : grouped(panel, &StoredRecord::task)) {
    if (grouped(rivals, &StoredRecord::variant).size() > 1)
      contested.insert(contested.end(), rivals.begin(), rivals.end());
  }
  if (!contested.empty()) panel = contested;
  const auto leader_among = [&](const Records& field) {
    return std::ranges::max(grouped(best_in_each_task(field, rate), &StoredRecord::variant), {},
                            [](const auto& wins) { return wins.second.size(); })
        .second;
  };
  const auto cases_of = [&](const std::string& variant) {
    Records own = panel;
    std::erase_if(own, [&](const StoredRecord* one) { return one->variant != variant; });
    return best_in_each_task(own, rate);
  };
  const auto figures_of = [&](const std::string& variant) {
    const Records best = cases_of(variant);
    const std::string ratios = beside_vendor(best, ratio, of_what);
    return fmt::format("{}{} {}{}", best.size() > 1 ? "up to " : "",
                       chart_number(rate.of(*best_of(best, rate))), rate.unit,
                       ratios.empty() ? "" : ", " + ratios);
  };
  const Records wins = leader_among(panel);
  const std::string& winner = wins.front()->variant;
  if (contested.empty()) return fmt::format(" {} reached {}.", bold(winner), figures_of(winner));
  std::string text =
      fmt::format(" {} {} in {}, with {}.", bold(winner), is_best,
                  share_of_cases(wins.size(), cases_of(winner).size()), figures_of(winner));
  Records others = panel;
  std::erase_if(others, [](const StoredRecord* one) { return one->is_own_baseline; });
  if (!wins.front()->is_own_baseline || others.empty()) return text;
  const std::string& second = leader_among(others).front()->variant;
  return text +
         fmt::format(" The best of the others was {}, with {}.", bold(second), figures_of(second));
}

// A kernel that failed anywhere on a device cannot win there.
Strings winner_lines(const Records& all) {
  Strings lines;
  const auto devices = grouped(all, &StoredRecord::device);
  for (const auto& [device, own] : devices) {
    std::set<std::string> failed;
    for (const StoredRecord* record : own) {
      if (record->has_failed()) failed.insert(record->variant);
    }
    Records right = with_a_rate(own);
    std::erase_if(right, [&](const StoredRecord* one) { return failed.contains(one->variant); });
    for (const auto& [title, panel] : grouped(right, panel_title)) {
      lines.push_back(
          html_escaped(devices.size() > 1 ? joined({title, device}) : title) + ":" +
          winner_text(panel, common_rate(panel), "was fastest", &Metrics::vs_vendor, "speed") +
          winner_text(panel, energy_rate(*panel.front()), "used the least energy",
                      &Metrics::efficiency_vs_vendor, "work for a joule"));
    }
  }
  return lines;
}

}  // namespace

std::string setup_table(const Records& all) {
  constexpr std::size_t kMostRows = 12;
  Strings rows;
  for (const auto& [device, own] : grouped(all, &StoredRecord::device)) {
    std::map<std::string, Strings> versions;
    for (const auto& [text, same] : grouped(own, &StoredRecord::versions)) {
      for (const std::string& line : split(text, '\n'))
        add_once(versions[line.substr(0, line.find('\t'))], line.substr(line.find('\t') + 1));
    }
    Strings parts;
    for (const auto& [name, values] : versions) {
      if (!name.empty()) parts.push_back(name + " " + listed(values));
    }
    const auto [first, last] = std::ranges::minmax(own, {}, &StoredRecord::date);
    rows.push_back(fmt::format(
        "<dt>{}<dd>Run {}.<dd>{}\n", html_escaped(device),
        html_escaped(first->date == last->date ? "on " + last->date
                                               : "from " + first->date + " to " + last->date),
        html_escaped(joined(parts, "; "))));
  }
  rows.resize(std::min(rows.size(), kMostRows));
  return "<dl>" + joined(rows, "") + "</dl>\n";
}

std::string summary_of(const Records& all) {
  const auto count = [&](auto holds) { return std::ranges::count_if(all, holds); };
  const auto failed = count(&StoredRecord::has_failed);
  const auto skipped = std::ssize(all) - failed - count(&StoredRecord::passed);
  const bool has_emulated =
      count([](const StoredRecord* one) { return one->emulated && !one->modelled; }) > 0;
  return fmt::format(
      "<p>Cases: {} passed, {} failed and {} did not run.{}</p>\n<ul>{}{}</ul>\n",
      count(&StoredRecord::passed), failed, skipped,
      has_emulated ? " Emulated cases have a verdict but no speed, since their times say nothing "
                     "about a GPU."
                   : "",
      list_items(failure_lines(all), " class=\"failure\"", "kernels failed, as the table shows"),
      list_items(winner_lines(all), "", "types and devices follow below"));
}

}  // namespace gemmlab
