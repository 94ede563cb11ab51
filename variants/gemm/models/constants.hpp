// The constants of the time models. scripts/fit-models.py rewrites each number in this file from a
// run's records. Unless a name says otherwise, they count cycles of a multiprocessor.
#pragma once

namespace models {

struct MemoryConstants {
  double share_of_copy_rate = 0.97;
  double bytes_lost_a_run = 18;
  double passes_over_c = 1.5;  // beta is not known when a kernel is chosen
  double cached_bytes = 1e+07;
  double for_idle_share = 0.2;  // more time, in proportion to the multiprocessors that read nothing
};

struct DirectConstants {
  double launch = 6850;
  double first_and_last = 550;
  double trip = 400;
  double trip_a_value = 1.1;
  // For each value that is loaded: across lines, along them in pairs, and along them singly.
  double across = 0.28;
  double in_pairs = 0.23;
  double singly = 0.3;
  double share_for_floats = 0.78;
  // For each entry of a tile.
  double for_each_warp = 0.49;
  double stored_singly = 0.08;
};

struct StagedConstants {
  double launch = 8000;
  double step = 250;  // for a block that has its multiprocessor to itself
  double products_a_cycle = 120;
  // For each line of a stage.
  double in_pairs = 2.5;
  double singly = 4;
  double misaligned = 0.8;  // more, for rows that straddle L2's 32-byte sectors
  double share_for_floats = 0.78;
  // For each entry of a tile.
  double stored = 0.3;
  double stored_singly = 0.1;  // more
};

struct HopperConstants {
  double launch = 8510;
  double products_a_cycle = 123;
  // For each line of a stage, what moving it takes from the warps that multiply.
  double doubles_by_engine = 0.25;
  double floats_by_engine = 0.57;
  double by_threads = 0.61;
  double a_stage = 20;
  double fetched_bytes_a_cycle = 80;
  double misaligned_factor = 1.9;  // for rows that straddle L2's 128-byte lines
  double single_values_a_line = 1.6;
  // For each entry of a tile.
  double in_bands = 0.22;
  double in_pairs = 0.3;
  double singly = 0.41;
  double for_each_team = 0.049;
  double last_stores = 0.32;
  // For each piece.
  double next_piece = 960;
  double next_piece_in_teams = 1100;
  // The kernel that adds partial sums cannot start early if the first leaves it no room.
  double second_kernel = 3900;
  double late_start = 1700;
  double summed_a_cycle = 290;
  double bytes_along_k = 270;
  double slower_writes_share = 0.15;  // for the largest tiles
};

struct Int8Constants {
  double launches = 27000;
  double each_value_of_k = 9.02;
  double epilogue = 2200;
  double cached_line_bytes = 1e+05;  // L2 keeps half of such lines until they are read again
  // The shares of the card's copy rate that these steps reach.
  double surveying_share = 0.95;
  double converting_share = 0.85;
  double rebuilding_share = 0.9;
};

struct WgmmaConstants {
  double launch = 6000;
  double launch_sharing_a = 6000;
  double launch_sharing_b = 6000;
  double entries_a_cycle = 30;
  double for_lone_group = 68;
  // For each line of a slice. A misaligned one straddles two cache lines.
  double arriving = 1.57;
  double if_sharing_a = 0.437;
  double fetching = 0.295;
  double misaligned = 1.55;
  double first_fetch = 13.4;
  double next_piece = 1000;
  double stored = 0.03;  // for each entry of a tile
  double second_kernel = 6290;
  double summed_a_cycle = 170;
  double kept_bytes = 4.06e+07;
  double reading_share = 0.97;  // of the card's copy rate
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
