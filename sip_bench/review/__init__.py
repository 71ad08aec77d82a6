"""What people and a judge make of answers: votes, rulings and labels."""
