#include "io/output/provenance.hpp"

#include <filesystem>

#include "results/result_file.hpp"

namespace ensc {
namespace {

Names absolute(Names files) {
  for (std::string& file : files) file = std::filesystem::absolute(file).lexically_normal();
  return files;
}

void add_files(Layout& layout, const Input& input) {
  Names files{input.used.file};
  files.insert(files.end(), input.used.more_files.begin(), input.used.more_files.end());
  std::vector<Id> file_of;
  std::vector<Id> row_of;
  for (Id file = 0; file < std::ssize(files) && layout.comm().is_root(); ++file) {
    for (Id row = 0; std::ssize(row_of) < input.file_ends[file]; ++row) row_of.push_back(row);
    file_of.resize(row_of.size(), file);
  }
  layout.whole("/names/files", absolute(files));
  layout.whole("/points/file", std::move(file_of));
  layout.whole("/points/row", std::move(row_of));
}

}  // namespace

void add_provenance(Layout& layout, const Input& input, std::span<const Id> labels) {
  const InputRequest& used = input.used;
  layout.whole("/names/read", absolute(used.opened.names()));
  if (!input.file_ends.empty()) add_files(layout, input);
  if (input.truth) add_truth(layout, *input.truth, labels);
  layout.attributes("/", {{"input", absolute({used.file})[0]},
                          {"imagery_attributes", Index{used.imagery ? 1 : 0}},
                          {"ranks", Index{layout.comm().size()}},
                          {"threads", layout.comm().total_threads()}});
  for (const auto& [name, text] : {std::pair{"dataset", used.dataset},
                                   {"points", used.points},
                                   {"cube", used.cube},
                                   {"feature_type", used.feature_type},
                                   {"truth", used.truth},
                                   {"ignore_label", used.ignored_label}}) {
    if (!text.empty()) layout.attributes("/", {{name, text}});
  }
}

}  // namespace ensc
