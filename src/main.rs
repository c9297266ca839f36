fn main() -> std::process::ExitCode {
    wma::run(std::env::args_os())
}
