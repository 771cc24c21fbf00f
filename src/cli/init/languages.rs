//! What to do with source code in a language that `init` cannot load.

use std::path::Path;

/// The next step for such a file, or `None` if its language is not one of these.
pub fn advice(file: &Path) -> Option<String> {
    let adapter = |language: &str, files: &str, command: &str| {
        format!(
            "fairvec checks {language} through a short adapter. Copy docs/examples/{files} from fairvec's \
             source, point it at your function as docs/adapter.md shows, and run: {command}"
        )
    };
    Some(match file.extension()?.to_str()? {
        "go" => adapter("Go", "go/adapter.go", "fairvec init -- go run ."),
        "php" => adapter(
            "PHP",
            "php/adapter.php",
            "fairvec init -- php -d disable_functions=hash,hash_hmac adapter.php",
        ),
        "cs" | "csproj" => adapter(
            "C#",
            "csharp/Adapter.cs and Adapter.csproj",
            "dotnet build --output out, then fairvec init -- dotnet out/Adapter.dll",
        ),
        "rs" => {
            "fairvec checks Rust from your own tests. Add the crate fairvec to [dev-dependencies], and give \
                 it your function as a closure, as docs/rust.md in fairvec's source shows"
                .to_owned()
        }
        _ => return None,
    })
}
