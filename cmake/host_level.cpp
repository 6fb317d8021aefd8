#include "../cpp/dispatch/processor.hpp"

int main() { return efakit::dispatch::highest_level(); }
