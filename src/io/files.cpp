#include "ensc/files.hpp"

#include "io/input/result_reader.hpp"
#include "io/output/checkpoint.hpp"
#include "io/output/writer.hpp"
#include "results/result_file.hpp"

namespace ensc {
namespace {

template <class Result>
void write_any(MPI_Comm parent, const Result& result, const std::string& file, bool replace) {
  const Communicator comm(parent);
  OutputPath output(comm, file, {replace, {}, 0, true});
  write_file(layout_of(comm, result), output);
  comm.together([&] {
    if (comm.is_root()) output.publish();
  });
}

}  // namespace

std::unique_ptr<PointSource> open_points(MPI_Comm comm, const std::vector<std::string>& files,
                                         const FileOptions& options) {
  if (files.empty()) refuse("no file of points was named");
  InputRequest request{files[0], options.dataset, options.points, ""};
  request.cube = options.cube;
  request.more_files.assign(files.begin() + 1, files.end());
  request.feature_type = options.feature_type;
  const Communicator ranks(comm);
  ranks.together([&] {
    if (!options.like.empty()) ResultReader(options.like).lend_conventions(request);
  });
  return open_input(ranks, request).source;
}

std::unique_ptr<Journal> open_checkpoint(MPI_Comm comm, const std::string& folder) {
  return std::make_unique<Checkpoint>(comm, folder);
}

void write_result(MPI_Comm comm, const Clustering& result, const std::string& file, bool replace) {
  write_any(comm, result, file, replace);
}
void write_result(MPI_Comm comm, const Coefficients& result, const std::string& file, bool replace) {
  write_any(comm, result, file, replace);
}
void write_result(MPI_Comm comm, const Prediction& result, const std::string& file, bool replace) {
  write_any(comm, result, file, replace);
}

FittedModel read_model(MPI_Comm comm, const std::string& file) {
  FittedModel model;
  Communicator(comm).together([&] { model = read_fitted_model(ResultReader(file)); });
  return model;
}

Coefficients read_coefficients(MPI_Comm comm, const std::string& file) {
  const Communicator ranks(comm);
  Coefficients coefficients;
  ranks.together([&] { coefficients = ResultReader(file).coefficients(ranks); });
  return coefficients;
}

}  // namespace ensc
