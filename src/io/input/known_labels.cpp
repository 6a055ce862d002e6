#include "io/input/known_labels.hpp"

#include <filesystem>

#include "base/fail.hpp"
#include "io/formats/columns.hpp"
#include "io/hdf5/npy.hpp"
#include "io/hdf5/sniff.hpp"
#include "io/input/catalog.hpp"

namespace ensc {
namespace {

bool is_file(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored);
}

[[noreturn]] void refuse_labels(const h5::Object& root, const std::string& name, std::string_view more = "") {
  refuse("{} has no label vector {}{}; its vectors are: {}", root.file(), name, more,
         some_paths(list_contents(root).vectors));
}

/// The only vector or map of a file.
h5::Object only_labels(const std::string& file, const OpenedFiles& opened) {
  const auto root = h5::Object::open_file(file, opened);
  if (h5::is_npy(read_head(file))) return root.at("X");
  const Catalog catalog = list_contents(root);
  if (catalog.vectors.size() != 1)
    refuse("name the labels in {0} as {0}:PATH; its vectors are: {1}", file, some_paths(catalog.vectors));
  return catalog.vectors[0];
}

}  // namespace

KnownLabels::KnownLabels(const h5::Object& input, const std::string& name)
    : name_(name), object_(input.find(name)), is_in_input_(object_) {
  if (!object_ && is_file(name)) {
    input.opened().remember(name);
    if (is_text(read_head(name))) {
      shape_ = {read_text_truth(name, std::nullopt).classes.size()};
      return;
    }
    object_ = only_labels(name, input.opened());
  }
  for (std::size_t colon = name.find(':'); !object_ && colon != std::string::npos;
       colon = name.find(':', colon + 1)) {
    if (!is_file(name.substr(0, colon))) continue;
    const auto root = h5::Object::open_file(name.substr(0, colon), input.opened());
    if (object_ = root.find(name.substr(colon + 1)); !object_) refuse_labels(root, name.substr(colon + 1));
  }
  if (!object_) refuse_labels(input, name, ", and no file has that name");
  const std::optional<Index> length = vector_length(*object_);
  shape_ = length ? h5::Shape{static_cast<hsize_t>(*length)} : object_->shape();
  if (!length && shape_.size() != 2) refuse_labels(object_->root(), object_->path());
}

Truth KnownLabels::read(Index count, const std::string& points) const {
  const auto require = [&](Index labels) {
    if (labels != count)
      refuse("{} has {} labels, but {}; give one label per point", object_ ? object_->name() : name_, labels,
             points);
  };
  if (object_) require(h5::count_of(shape_));
  Truth truth = object_ ? read_truth(*object_) : read_text_truth(name_, count);
  require(std::ssize(truth.classes));
  return truth;
}

bool ignore_label(Truth& truth, const std::string& label) {
  auto found = std::ranges::find(truth.names, label);
  if (found == truth.names.end() && label.ends_with(".0"))
    found = std::ranges::find(truth.names, label.substr(0, label.size() - 2));
  if (found == truth.names.end()) return false;
  const auto ignored = static_cast<Id>(found - truth.names.begin());
  truth.names.erase(found);
  for (Id& known : truth.classes) known = known == ignored ? -1 : known - (known > ignored ? 1 : 0);
  return true;
}

}  // namespace ensc
