// Metal records nothing for an empty pass, so a marker dispatches one workgroup of this.
@compute @workgroup_size(1)
fn main() {}
