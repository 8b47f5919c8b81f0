//! The invite as a QR code.

use qrcodegen::{QrCode, QrCodeEcc};

use crate::buffers::{BYTES, NUMBERS_OUT};

/// Takes a text in the bytes, leaves the modules in the numbers by row, and returns how many a row
/// has. Zero if the text is too long.
#[unsafe(no_mangle)]
extern "C" fn qr_code() -> i32 {
    let code = BYTES.with_borrow(|text| QrCode::encode_binary(text, QrCodeEcc::Medium));
    let Ok(code) = code else { return 0 };
    let size = code.size();
    NUMBERS_OUT
        .set((0..size * size).map(|at| code.get_module(at % size, at / size).into()).collect());
    size
}
