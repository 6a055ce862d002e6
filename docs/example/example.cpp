// Clusters 300 points from three planes in R^10. Run it alone, or under mpirun.
#include <ensc/ensc.hpp>
#include <iostream>

int main(int argc, char** argv) {
  int granted = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &granted);
  Eigen::MatrixXd points(300, 10);  // one per row, the same on every rank
  for (const int first : {0, 100, 200})
    points.middleRows(first, 100) = Eigen::MatrixXd::Random(100, 2).eval() * Eigen::MatrixXd::Random(2, 10).eval();

  ensc::ClusterOptions options;
  options.clusters = 3;
  ensc::RunOptions run;
  run.on_progress = [](const ensc::Progress& now) {
    std::cerr << now.task << ": " << now.done << '/' << now.total << '\n';
  };
  const ensc::Clustering result = ensc::cluster(MPI_COMM_WORLD, points, options, run);

  std::cout << "labels " << result.labels[99] << ' ' << result.labels[199] << ' ' << result.labels[299] << '\n';
  MPI_Finalize();
}
