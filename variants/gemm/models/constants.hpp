// The constants of the time models. scripts/fit-models.py rewrites each number in this file from a
// run's records. Unless a name says otherwise, they count cycles of a multiprocessor.
#pragma once

namespace models {

struct MemoryConstants {
  double share_of_copy_rate = 0.88;
  double bytes_lost_a_run = 7.89;
  // Beta is not known when a kernel is chosen:
  double passes_over_c = 1.58;
  double cached_bytes = 1.14e+07;
  // More time, in proportion to the multiprocessors that read nothing:
  double for_idle_share = 0.0998;
};

struct DirectConstants {
  double launch = 6970;
  double first_and_last = 542;
  double trip = 474;
  double trip_a_value = 1.29;
  // For each value that is loaded: across lines, along them in pairs, and along them singly.
  double across = 0.317;
  double in_pairs = 0.27;
  double singly = 0.291;
  double share_for_floats = 0.773;
  // For each entry of a tile.
  double for_each_warp = 0.479;
  double stored_singly = 0.063;
};

struct StagedConstants {
  double launch = 8280;
  // For a block that has its multiprocessor to itself:
  double step = 278;
  double products_a_cycle = 99.5;
  // For each line of a stage.
  double in_pairs = 3.13;
  double singly = 4.14;
  // More, for rows that straddle L2's 32-byte sectors:
  double misaligned = 1.35;
  double share_for_floats = 0.971;
  // For each entry of a tile.
  double stored = 0.419;
  // More:
  double stored_singly = 0.161;
};

struct HopperConstants {
  double launch = 8760;
  double products_a_cycle = 129;
  // For each line of a stage, what moving it takes from the warps that multiply.
  double doubles_by_engine = 0.451;
  double floats_by_engine = 0.735;
  double by_threads = 0.932;
  double a_stage = 99;
  double fetched_bytes_a_cycle = 307;
  // For rows that straddle L2's 128-byte lines, its 32-byte sectors, or packets of 16 bytes.
  double across_lines_factor = 5.06;
  double across_sectors_factor = 9.93;
  double single_values_factor = 7.79;
  // For each byte of a value:
  double crowded = 15.1;
  // For each entry of a tile.
  double in_bands = 0.373;
  double in_pairs = 0.448;
  double singly = 0.59;
  double for_each_team = 0.0845;
  double last_stores = 0.256;
  // For each piece.
  double next_piece = 477;
  double next_piece_in_teams = 405;
  // The kernel that adds partial sums cannot start early if the first leaves it no room.
  double second_kernel = 4880;
  double late_start = 1220;
  double summed_a_cycle = 188;
  double bytes_along_k = 316;
  // For the largest tiles:
  double slower_writes_share = 0.269;
};

struct Int8Constants {
  double launches = 45300;
  double each_value_of_k = 7.25;
  double epilogue = 5520;
  // L2 keeps half of such lines until they are read again:
  double cached_line_bytes = 85100;
  // The shares of the card's copy rate that these steps reach.
  double surveying_share = 0.829;
  double converting_share = 0.547;
  double rebuilding_share = 1.07;
};

struct WgmmaConstants {
  double launch = 6000;
  double pairing = 1320;
  double entries_a_cycle = 30;
  double for_lone_group = 68;
  // For each line of a slice. A misaligned one straddles two cache lines.
  double arriving = 1.57;
  double if_sharing_a = 0.437;
  double fetching = 0.295;
  double misaligned = 1.55;
  double first_fetch = 13.4;
  double next_piece = 1300;
  // For each entry of a tile:
  double stored = 0.01;
  double second_kernel = 6290;
  double summed_a_cycle = 170;
  double kept_bytes = 4.06e+07;
  // Of the card's copy rate:
  double reading_share = 0.97;
  double writing_share = 0.93;
  double read_again_a_cycle = 19100;
};

struct Constants {
  MemoryConstants memory;
  DirectConstants direct;
  StagedConstants staged;
  HopperConstants hopper;
  Int8Constants int8;
  WgmmaConstants wgmma;
};

}  // namespace models
