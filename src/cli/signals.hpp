#pragma once

namespace ensc::cli {

/// From now on SIGUSR1, SIGTERM and SIGINT ask for a stop instead of killing. A second SIGINT kills.
void catch_stop_signals();

/// The name of the signal that this process caught, or null.
const char* caught_signal();

}  // namespace ensc::cli
