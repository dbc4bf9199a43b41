// The only file that includes CLI11, which is slow to compile. It sorts the arguments into flags;
// the flags read their own values, so that a configuration file gets the same checks.
#include "tools/program.hpp"

#include <algorithm>
#include <iostream>
#include <new>
#include <utility>

#include <CLI/CLI.hpp>

#include "hornbeam/core/error.hpp"

namespace hornbeam::tools {
namespace {

using Declared = std::vector<std::pair<const Flag*, const CLI::Option*>>;

CLI::Option* declare(CLI::App& app, const Flag& flag) {
  const std::string name = flag.positional ? flag.name : "--" + flag.name;
  if (flag.value.empty()) return app.add_flag(name)->description(flag.help);
  CLI::Option* option = app.add_option(name)->description(flag.help)->type_name(flag.value);
  return option->expected(1)->take_last()->required(flag.required);
}

void set_flags(const Declared& declared) {
  for (const auto& [flag, option] : declared) {
    if (option->count() == 0) continue;
    try {
      flag->set(option->results().back());
    } catch (const Error& error) {
      throw Error(option->get_name() + ": " + error.what());
    }
  }
}

/// A subcommand's flag takes the place of the program's of that name, wherever it is given.
void overrule(std::vector<Flag>& flags, const Command& command) {
  for (const Flag& own : command.flags) {
    const auto same = std::ranges::find(flags, own.name, &Flag::name);
    if (same != flags.end()) same->set = own.set;
  }
}

void configure(const Program& program, const std::string& file) {
  const Config config = read_config(file);
  if (program.configs != nullptr) program.configs->push_back(file);
  if (!config.is_ours() && program.foreign_config && program.foreign_config(config)) return;
  apply_config(config, program.flags);
}

int parse_and_run(Program program, std::vector<std::string> arguments) {
  CLI::App app(program.help, program.name);
  app.set_version_flag("--version", program.name + " " + version());
  app.require_subcommand(0, 1)->fallthrough();
  app.allow_windows_style_options(false);  // Or there a path that starts with / would be a flag.
  app.get_formatter()->column_width(34);
  Declared declared;
  for (const Flag& flag : program.flags) declared.emplace_back(&flag, declare(app, flag));
  const CLI::Option* config =
      declare(app, {"config", "FILE", "Lines of `flag = value`, as `tune` writes them"});
  for (const Command& command : program.commands) {
    CLI::App* sub = app.add_subcommand(command.name, command.help);
    sub->footer("The flags of `" + program.name + " --help` apply too.");
    for (const Flag& flag : command.flags) declared.emplace_back(&flag, declare(*sub, flag));
  }
  try {
    std::reverse(arguments.begin(), arguments.end());  // CLI11 takes them from the back.
    app.parse(arguments);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 1;
  }
  const Command* chosen = nullptr;
  for (const Command& command : program.commands) {
    if (app.got_subcommand(command.name)) chosen = &command;
  }
  if (chosen) overrule(program.flags, *chosen);
  for (const std::string& file : config->results()) configure(program, file);
  set_flags(declared);
  return chosen ? chosen->run() : program.run();
}

}  // namespace

std::string version() { return HORNBEAM_VERSION; }

int run_program(const Program& program, std::vector<std::string> arguments) {
  try {
    const int status = parse_and_run(program, std::move(arguments));
    if (!std::cout.flush()) throw Error("the output could not be written");
    return status;
  } catch (const std::bad_alloc&) {
    std::cerr << program.name << ": out of memory. Lower --memory, --cache or --batch.\n";
  } catch (const std::exception& error) {
    std::cerr << program.name << ": " << error.what() << '\n';
  }
  return 1;
}

}  // namespace hornbeam::tools
