// Does what the commands do: reads a file, resumes from a checkpoint, stores the result, and predicts by it.
// Usage: with_files INPUT RESULT
#include <ensc/files.hpp>
#include <iostream>

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  int granted = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &granted);
  {
    const std::string stored = argv[2];
    const auto points = ensc::open_points(MPI_COMM_WORLD, {argv[1]});
    const auto checkpoint = ensc::open_checkpoint(MPI_COMM_WORLD, stored + ".checkpoint");
    ensc::ClusterOptions options;
    options.clusters = 3;
    ensc::RunOptions run;
    run.journal = checkpoint.get();
    ensc::write_result(MPI_COMM_WORLD, ensc::cluster(MPI_COMM_WORLD, *points, options, run), stored);
    checkpoint->remove();

    const ensc::Prediction again = ensc::predict(MPI_COMM_WORLD, *points, ensc::read_model(MPI_COMM_WORLD, stored));
    if (!again.point_names.empty())  // rank 0 has them
      std::cout << again.point_names.back() << " has the label " << again.labels.back() << '\n';
  }  // a checkpoint must end before MPI does
  MPI_Finalize();
}
