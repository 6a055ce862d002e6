#pragma once

#include "cli/run.hpp"

namespace ensc::cli {

void run_cluster(Run& run);
void run_solve(Run& run);
void run_labels(Run& run);
void run_predict(Run& run);
void run_regress(Run& run);
void run_evaluate(Run& run);
void run_generate(Run& run);
void run_inspect(Run& run);

}  // namespace ensc::cli
