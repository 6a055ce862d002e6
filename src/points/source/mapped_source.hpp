#pragma once

#include <memory>

#include "ensc/source.hpp"

namespace ensc {

/// A view of another source, with each value changed and only some features kept.
class MappedSource final : public PointSource {
 public:
  struct Map {
    /// The new value, from the point, the old feature and the old value. Empty to keep them.
    std::function<double(Index, Index, double)> value;
    bool keeps_zeros = true;  ///< a zero stays one, so sparse pieces stay sparse
    std::vector<Id> kept;     ///< ascending; empty for all
  };

  /// The source must outlive it.
  MappedSource(const PointSource& source, Map map);
  MappedSource(std::unique_ptr<PointSource> source, Map map) : MappedSource(*source, std::move(map)) {
    owned_ = std::move(source);
  }

  [[nodiscard]] std::string name() const override { return source_.name(); }
  [[nodiscard]] Index points() const override { return source_.points(); }
  [[nodiscard]] Index features() const override { return std::ssize(map_.kept); }
  [[nodiscard]] std::optional<Index> stored_values() const override {
    return map_.keeps_zeros ? source_.stored_values() : std::nullopt;
  }
  [[nodiscard]] Index pieces() const override { return source_.pieces() * parts_; }
  [[nodiscard]] Piece read(Index number) const override;

 private:
  const PointSource& source_;
  std::unique_ptr<PointSource> owned_;
  Map map_;
  std::vector<Id> places_;  // for each old feature and the end: how many kept ones come before it
  Index parts_ = 1;         // each piece is cut into so many, since it could be huge once expanded
};

}  // namespace ensc
