#include "solve/screen/tile_peaks.hpp"

#include "solve/search/slacks.hpp"

namespace ensc {

bool TilePeaks::move_to(Vector vector, Unit unit, float threshold) {
  bool useful = false;
  if (vector_.size() > 0) {
    const auto in_steps = [&](double length) {
      return static_cast<float>(length / unit.step * slack::kPeakRoundUp);
    };
    const Index floats = screen_.quantizer().shape().floats;
    Eigen::Map<Eigen::Array<float, 1, Eigen::Dynamic>> raised(peaks_.data(), std::ssize(peaks_));
    raised = raised * in_steps(unit_.step) + in_steps(unit_.slack);
    vector_ -= vector;
    for (Index k = 0; k <= floats; ++k) {
      const double change = k < floats ? std::abs(vector_[k]) : vector_.tail(vector.size() - floats).norm();
      raised += in_steps(change) * screen_.reaches().row(k).array();
    }
    int left = 0;
    int unscored = 0;
    for (const float peak : peaks_) {
      left += peak > threshold ? 1 : 0;
      unscored += peak == HUGE_VALF ? 1 : 0;
    }
    useful = left < static_cast<double>(peaks_.size()) - (1 - tuning::kSkipCost) * unscored;
  }
  if (!useful) std::ranges::fill(peaks_, HUGE_VALF);
  vector_ = std::move(vector);
  unit_ = unit;
  return useful;
}

}  // namespace ensc
