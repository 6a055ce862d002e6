#include "io/input/shards.hpp"

#include <fmt/ranges.h>

#include <deque>

#include "base/fail.hpp"
#include "io/formats/columns.hpp"
#include "io/hdf5/opened_files.hpp"
#include "io/input/known_labels.hpp"
#include "points/source/matched_features.hpp"

namespace ensc {
namespace {

/// One file, with its features in the order of the first.
struct Shard {
  Input input;
  std::optional<MatchedFeatures> matched;

  Shard(const InputRequest& request, const std::vector<std::string>& names) : input(open_one_input(request)) {
    if (MatchedFeatures::is_needed(*input.source, names)) matched.emplace(*input.source, names);
  }
  [[nodiscard]] const PointSource& source() const { return matched ? *matched : std::as_const(*input.source); }
};

class ShardedSource final : public PointSource {
 public:
  /// `request` serves every file.
  ShardedSource(InputRequest request, const PointSource& first)
      : request_(std::move(request)), features_(first.features()), name_(first.name()) {
    require_unchanged = first.require_unchanged;
    other_feature_names = first.other_feature_names;
    feature_names = first.feature_names;
    feature_shape = first.feature_shape;
  }

  /// Opens a further file, and returns its own labels.
  std::optional<Truth> add(const std::string& file) {
    files_.push_back(file);
    const std::shared_ptr<Shard> shard = open(std::ssize(files_) - 1);
    const PointSource& own = *shard->input.source;
    if (own.features() != features_ ||
        (own.feature_shape.size() > 1 && feature_shape.size() > 1 && own.feature_shape != feature_shape))
      refuse("{} has points of {} features, but {} has {}; give files of one kind", own.name(), shape_of(own),
             name_, shape_of(*this));
    if (shard->matched && !shard->matched->absent().empty())
      refuse("{} lacks {} of the features of {}, such as {}; give files with the same features", own.name(),
             shard->matched->absent().size(), name_, shard->matched->absent()[0]);
    point_ends_.push_back(points() + own.points());
    piece_ends_.push_back(pieces() + (own.points() > 0 ? own.pieces() : 0));
    stored_ = stored_ && own.stored_values() ? std::optional(*stored_ + *own.stored_values()) : std::nullopt;
    return std::move(shard->input.truth);
  }

  /// Empty unless every file names its points.
  [[nodiscard]] Names read_point_names(std::vector<std::string>& warnings) const {
    std::vector<std::string> all;
    std::string unnamed;
    for (Index number = 0; number < std::ssize(files_); ++number) {
      const std::shared_ptr<Shard> shard = open(number);
      Names names = shard->input.read_point_names(warnings);
      if (number > 0) warnings.insert(warnings.end(), shard->input.warnings.begin(), shard->input.warnings.end());
      if (std::ssize(names) != shard->input.source->points()) unnamed = files_[number];
      std::ranges::move(names, std::back_inserter(all));
    }
    if (!unnamed.empty() && !all.empty()) {
      warnings.push_back(
          fmt::format("{} does not name its points, so the other files' names are not used", unnamed));
      all.clear();
    }
    return all;
  }

  [[nodiscard]] const std::vector<Index>& point_ends() const { return point_ends_; }
  [[nodiscard]] std::string name() const override {
    return fmt::format("{} and {} more file(s)", name_, files_.size() - 1);
  }
  [[nodiscard]] Index points() const override { return point_ends_.empty() ? 0 : point_ends_.back(); }
  [[nodiscard]] Index features() const override { return features_; }
  [[nodiscard]] std::optional<Index> stored_values() const override { return stored_; }
  [[nodiscard]] Index pieces() const override { return piece_ends_.empty() ? 0 : piece_ends_.back(); }

  [[nodiscard]] Piece read(Index number) const override {
    const Index file = std::ranges::upper_bound(piece_ends_, number) - piece_ends_.begin();
    Piece piece = open(file)->source().read(number - (file > 0 ? piece_ends_[file - 1] : 0));
    const Index before = file > 0 ? point_ends_[file - 1] : 0;
    piece.points = {before + piece.points.begin, before + piece.points.end};
    return piece;
  }

 private:
  static std::string shape_of(const PointSource& source) {
    return source.feature_shape.empty() ? std::to_string(source.features())
                                        : fmt::format("{}", fmt::join(source.feature_shape, " x "));
  }

  [[nodiscard]] std::shared_ptr<Shard> open(Index number) const {
    constexpr std::size_t most_open = 8;
    const auto held = h5::lock();  // it guards the list too
    for (const auto& [known, shard] : open_) {
      if (known == number) return shard;
    }
    request_.file = files_[number];
    if (open_.size() == most_open) open_.pop_front();
    const auto close = [](const Shard* shard) {
      const auto closing = h5::lock();
      std::default_delete<const Shard>()(shard);
    };
    return open_
        .emplace_back(number,
                      std::shared_ptr<Shard>(std::make_unique<Shard>(request_, feature_names).release(), close))
        .second;
  }

  mutable InputRequest request_;
  Index features_;
  std::string name_;
  std::vector<std::string> files_;
  std::vector<Index> point_ends_;
  std::vector<Index> piece_ends_;
  std::optional<Index> stored_ = 0;
  mutable std::deque<std::pair<Index, std::shared_ptr<Shard>>> open_;
};

}  // namespace

Input open_shards(const InputRequest& request) {
  Input input = open_one_input(request);
  InputRequest each = request;
  each.usual_points = input.used.points;
  each.more_files.resize(1);  // it only says that there are others
  auto source = std::make_unique<ShardedSource>(each, *input.source);
  std::vector<std::string> labels;
  for (Index number = 0; number <= std::ssize(request.more_files); ++number) {
    const std::string& file = number == 0 ? request.file : request.more_files[number - 1];
    const std::optional<Truth> truth = source->add(file);
    if (truth.has_value() != input.truth.has_value())
      refuse("only one of {} and {} has the labels {}", request.file, file, request.truth);
    for (const Id known : truth.value_or(Truth()).classes) labels.push_back(known < 0 ? "" : truth->names[known]);
  }
  const std::string all = fmt::format("the {} files have {} points", source->point_ends().size(), source->points());
  if (!request.truth.empty())
    input.truth = input.truth ? classes_of(labels)
                              : KnownLabels(h5::Object::open_file(request.file, request.opened), request.truth)
                                    .read(source->points(), all);
  input.description += fmt::format("; {} in all", all);
  input.file_ends = source->point_ends();
  input.read_point_names = [shards = source.get()](std::vector<std::string>& warnings) {
    return shards->read_point_names(warnings);
  };
  input.source = std::move(source);
  return input;
}

}  // namespace ensc
