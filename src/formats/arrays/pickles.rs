//! Naming a pickle, with the line that converts it. Reading one would run its code.

use std::path::Path;

/// The expression that loads a dict from the file `f`, for each way to store one.
pub(super) const IN_NPY: &str = "np.load(f, allow_pickle=True).item()";
pub(super) const IN_NPZ: &str =
    "next(a for a in np.load(f, allow_pickle=True).values() if a.dtype == object).item()";
const PLAIN: &str = "np.load(f, allow_pickle=True, encoding='latin1')";
const TORCH: &str = "torch.load(f, map_location='cpu')";
const JOBLIB: &str = "joblib.load(f)";

/// Why a file is not read, if its name or its first bytes are a pickle's.
pub(crate) fn pickle_advice(path: &Path, start: &[u8]) -> Option<String> {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    let (modules, load) = match extension.to_str() {
        Some("pt" | "pth" | "ckpt") => ("torch, ", TORCH),
        Some("joblib") => ("joblib, ", JOBLIB),
        Some("pkl" | "pickle") => ("", PLAIN),
        _ if matches!(start, [0x80, 2..=5, ..]) => ("", PLAIN),
        _ => return None,
    };
    Some(advice(modules, load))
}

/// The line takes the file as an argument, so that no name needs quoting within it.
pub(super) fn advice(modules: &str, load: &str) -> String {
    format!(
        "it is a pickle, which is never run; if you trust it, convert it with: python -c \"import \
         sys, {modules}numpy as np; f = sys.argv[1]; np.savez(f + '.npz', **{load})\" FILE"
    )
}
