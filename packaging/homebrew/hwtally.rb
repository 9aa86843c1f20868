# frozen_string_literal: true

# scripts/dist.sh fills in the source archive's address, version and checksum.
class Hwtally < Formula
  desc "Library and command that read the CPU's performance counters"
  url "@URL@"
  version "@VERSION@"
  sha256 "@SHA256@"
  license "MIT"

  depends_on "cmake" => :build
  depends_on "jansson"

  uses_from_macos "zlib"

  on_linux do
    depends_on "elfutils" => :build
  end

  def install
    system "cmake", "-S", ".", "-B", "build", "-DHWTALLY_BUILD_EXAMPLES=OFF", *std_cmake_args
    system "cmake", "--build", "build"
    system "cmake", "--install", "build"
  end

  test do
    assert_match version.to_s, shell_output("#{bin}/hwtally --version")

    system ENV.cc, doc/"examples/page_faults.c", "-o", "page_faults", "-I#{include}",
           "-L#{lib}", "-Wl,-rpath,#{lib}", "-lhwtally"
    output = shell_output("#{bin}/hwtally stat -e page-faults --json stat.json ./page_faults")
    assert_equal "1000 page faults, exact\n", output

    whole_program = JSON.parse((testpath/"stat.json").read).dig("measurements", 0, "events", 0)
    assert_operator whole_program["value"], :>, 1000
  end
end
