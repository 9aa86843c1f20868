#!/usr/bin/env ruby
# frozen_string_literal: true

# A stand-in for as much of `brew` as docs/install.md and the formula use. It keeps everything under
# HOMEBREW_PREFIX, and takes the formula's dependencies from the host.

require "digest"
require "English"
require "fileutils"
require "json"
require "pathname"
require "tmpdir"
require "uri"

ROOT = Pathname(ENV.fetch("HOMEBREW_PREFIX"))

def ENV.cc = "cc"

# What a formula's test block may assert.
module Assertions
  def assert_equal(expected, actual) = assert_operator(actual, :==, expected)
  def assert_match(part, text) = assert_operator(text, :include?, part)

  def assert_operator(left, operator, right)
    abort "false: #{left.inspect} #{operator} #{right.inspect}" unless left.send(operator, right)
  end
end

# The base of every formula.
class Formula
  include Assertions

  class << self
    attr_reader :test_block

    def facts = @facts ||= {}
    def test(&block) = @test_block = block
    def depends_on(package) = (facts[:dependencies] ||= []) << package
    alias uses_from_macos depends_on

    def on_linux
      yield if RUBY_PLATFORM.include?("linux")
    end

    %i[desc url version sha256 license].each do |fact|
      define_method(fact) { |value| facts[fact] = value }
    end
  end

  def fact(name) = self.class.facts.fetch(name)
  def name = self.class.name.downcase
  def version = fact(:version)
  def prefix = ROOT / "Cellar" / name / version
  def doc = prefix / "share/doc" / name
  def testpath = Pathname.pwd
  %w[bin include lib].each { |folder| define_method(folder) { prefix / folder } }

  def std_cmake_args
    %W[-DCMAKE_INSTALL_PREFIX=#{prefix} -DCMAKE_INSTALL_LIBDIR=lib -DCMAKE_BUILD_TYPE=Release
       -DCMAKE_FIND_FRAMEWORK=LAST -DBUILD_TESTING=OFF -Wno-dev]
  end

  def system(*words) = Kernel.system(*words.map(&:to_s), exception: true)

  def shell_output(command)
    `#{command}`.tap { assert_equal 0, $CHILD_STATUS.exitstatus }
  end
end

def tap_folder(name) = ROOT / "Taps" / name

def load_formula(full_name)
  tap, _, name = full_name.rpartition("/")
  load tap_folder(tap) / "Formula/#{name}.rb"
  Object.const_get(name.capitalize).new
end

def download(formula)
  url = URI(formula.fact(:url))
  abort "the stand-in reads only file URLs" unless url.scheme == "file"
  path = URI::DEFAULT_PARSER.unescape(url.path)
  abort "SHA256 mismatch" unless Digest::SHA256.file(path).hexdigest == formula.fact(:sha256)
  path
end

def install(formula)
  formula.system "tar", "-xzf", download(formula), "--strip-components=1"
  formula.install
end

def in_empty_folder(&) = Dir.mktmpdir { |folder| Dir.chdir(folder, &) }

case ARGV
in ["tap-new", tap] then FileUtils.mkdir_p(tap_folder(tap) / "Formula")
in ["--repository", tap] then puts tap_folder(tap)
in ["info", name] then puts JSON.generate(load_formula(name).class.facts)
in ["install", name] then in_empty_folder { install(load_formula(name)) }
in ["test", name]
  formula = load_formula(name)
  in_empty_folder { formula.instance_exec(&formula.class.test_block) }
  puts "#{name} passed its test"
end
