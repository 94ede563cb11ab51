// The constants of the time models. scripts/fit-models.py rewrites each number in this file from a
// run's records. Unless a name says otherwise, they count cycles of a multiprocessor.
#pragma once

namespace models {

struct MemoryConstants {
  double share_of_copy_rate = 0.912;
  double bytes_lost_a_run = 9.38;
  // Beta is not known when a kernel is chosen:
  double passes_over_c = 1.21;
  double cached_bytes = 1.79e+06;
  // More time, in proportion to the multiprocessors that read nothing:
  double for_idle_share = 0.0717;
};

struct DirectConstants {
  double launch = 6000;
  double first_and_last = 523;
  double trip = 495;
  double trip_a_value = 1.82;
  // For each value that is loaded: across lines, along them in pairs, and along them singly.
  double across = 0.371;
  double in_pairs = 0.27;
  double singly = 0.359;
  double share_for_floats = 0.773;
  // For each entry of a tile.
  double for_each_warp = 0.438;
  double stored_singly = 0.0576;
};

struct StagedConstants {
  double launch = 7600;
  // For a block that has its multiprocessor to itself:
  double step = 318;
  double products_a_cycle = 102;
  // For each line of a stage.
  double in_pairs = 3.21;
  double singly = 3.13;
  // More, for rows that straddle L2's 32-byte sectors:
  double misaligned = 2.01;
  double share_for_floats = 0.963;
  // For each entry of a tile.
  double stored = 0.378;
  double more_if_singly = 0.155;
};

struct HopperConstants {
  double launch = 8050;
  double products_a_cycle = 127;
  // For each line of a stage, what moving it takes from the warps that multiply.
  double doubles_by_tma = 0.418;
  double floats_by_tma = 0.623;
  double by_threads = 0.822;
  double a_stage = 107;
  double fetched_bytes_a_cycle = 369;
  // For rows that straddle L2's 128-byte lines, its 32-byte sectors, or packets of 16 bytes.
  double across_lines_factor = 5.44;
  double across_sectors_factor = 12.8;
  double single_values_factor = 9.24;
  // For each byte of a value:
  double crowded = 15.7;
  // For each entry of a tile.
  double in_bands = 0.286;
  double in_pairs = 0.406;
  double singly = 0.344;
  double for_each_team = 0.0783;
  double last_stores = 0.355;
  // For each piece.
  double next_piece = 552;
  double next_piece_in_teams = 604;
  // The kernel that adds partial sums cannot start early if the first leaves it no room.
  double second_kernel = 3330;
  double late_start = 1990;
  double summed_a_cycle = 215;
  double bytes_along_k = 418;
  // For the largest tiles:
  double slower_writes_share = 0.0666;
};

struct Int8Constants {
  double launches = 43100;
  double each_value_of_k = 7.75;
  double epilogue = 3990;
  // The chip keeps half of such lines until they are read again:
  double cached_line_bytes = 105000;
  // The shares of the card's copy rate that these steps reach.
  double converting_share = 0.603;
  double rebuilding_share = 0.788;
};

struct WgmmaConstants {
  double launch = 5280;
  double pairing = 1130;
  double entries_a_cycle = 27.2;
  double for_lone_group = 77.3;
  // For each line of a slice. A misaligned one straddles two cache lines.
  double arriving = 1.69;
  double if_sharing_a = 0.497;
  double fetching = 0.283;
  double misaligned = 1.98;
  double first_fetch = 12.5;
  double next_piece = 1420;
  // For each entry of a tile:
  double stored = 0.0548;
  // More with 8-bit operands, for each slice and for each entry of the last tile.
  double promoting = 30;
  double last_stored = 0.03;
  double second_kernel = 7860;
  double summed_a_cycle = 229;
  double kept_bytes = 2.11e+07;
  // Of the card's copy rate:
  double reading_share = 0.798;
  double writing_share = 1.14;
  double read_again_a_cycle = 28200;
};

struct ComplexConstants {
  double launch = 6900;
  // For a block that has its multiprocessor to itself:
  double step = 306;
  double products_a_cycle = 126;
  double fetched_bytes_a_cycle = 35.2;
  // For each entry of a tile:
  double stored = 1.45;
};

struct Constants {
  MemoryConstants memory;
  DirectConstants direct;
  StagedConstants staged;
  HopperConstants hopper;
  Int8Constants int8;
  WgmmaConstants wgmma;
  ComplexConstants complex;
};

}  // namespace models
