#pragma once

namespace ensc {

/// The numbers of the automatic choice that rest on experience. docs/accuracy.md explains them, and the benchmark's
/// section `rules` varies them.
struct Rules {
  // The views.
  double least_ones = 0.1;  ///< counts are whole, mostly zero, and have this share of ones among the rest
  double copy_jump = 8;     ///< between the distances to a point's last near copy and to the next point
  int standardised_axes = 100;
  int direction_axes = 200;

  int leading_axes = 20;
  int learned_axes = 30;

  // Their solves. An alpha of 0 leaves the view out.
  double own_support = 35;    ///< the nonzeros a row that the alpha of the points themselves aims at
  double own_filling = 1;     ///< or this share of their dimension, since fuller rows only fit noise
  double short_support = 30;  ///< lambda rises if that makes rows this short
  double standardised_alpha = 5;
  double leading_alpha = 5;
  double direction_alpha = 5;
  double learned_alpha = 10;
  int links = 10;

  // The cuts.
  double tiny_share = 0.04;  ///< see CountWanted
  double resolution_per_group = 0.1;
  int seeds = 2;
  int kmeans_seeds = 1;
  double least_border_gain = 0.01;  ///< a point leaves the consensus only to gain this share of its links
  int few_links = 3;                ///< in the graph of the spectral rival; 0 leaves it out

  // Separate groups, and subspaces.
  double clean_gap = 5;       ///< see MergeTree::gaps()
  double misfit_gain = 0.96;  ///< a rival's misfit must be under this share of the consensus's,
  double union_misfit = 0.7;  ///< and under this
  double clean_misfit = 0.08;
  double even = 0.25;  ///< the most lumpiness of points without structure

  // The number of clusters, and the verdict.
  double as_good = 0.9;  ///< as a share of the best count's score
  double strong = 0.9;
  double fair = 0.6;
};

}  // namespace ensc
